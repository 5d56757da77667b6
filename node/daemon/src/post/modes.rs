//! The delivery modes that were chosen on this machine.

use std::path::PathBuf;

use agents_api::{Home, delivery::Mode};
use agents_providers::Vendor;
use serde::{Deserialize, Serialize};

use super::Place;
use crate::stored::Stored;

/// Each with its place and its kind of agent.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Modes(Vec<(Place, String, Mode)>);

impl Modes {
    /// All that this kind of agent is capable of, which is also its default.
    pub(crate) fn best(agent: &str) -> Mode {
        match agent.parse::<Vendor>() {
            Ok(vendor) if vendor.can_be_woken() => Mode::Both,
            Ok(_) => Mode::Turn,
            Err(_) => Mode::Off,
        }
    }

    /// The mode in the first of `places` that has one.
    pub(crate) fn get(&self, places: &[Place], agent: &str) -> Mode {
        let chosen = |place: &Place| self.0.iter().find(|it| it.0 == *place && it.1 == agent);
        places.iter().find_map(chosen).map_or(Self::best(agent), |it| it.2)
    }

    pub(crate) fn set(&mut self, place: &Place, agent: &str, mode: Mode) {
        self.0.retain(|it| it.0 != *place || it.1 != agent);
        self.0.push((place.clone(), agent.into(), mode));
    }
}

impl Stored for Modes {
    const KIND: &'static str = "delivery";
    const REMEDY: &'static str = "remove it, then choose again with `agents delivery MODE`";

    fn path(home: &Home) -> PathBuf {
        home.delivery()
    }
}
