//! The owner's config folder: what is written once, and what each agent is given of it.
//!
//! A [`Source`] is the folder in memory. Resolving it for a profile and a project lays the global,
//! the profile's and the project's layer over one another, and gives a [`Setup`]. That is
//! rendered into a vendor's own form: whole for a job, or as the [`Plan`] of a launch.

mod arguments;
mod folder;
mod guard;
mod isolation;
mod layout;
mod manifest;
mod merge;
mod mistake;
mod plan;
mod project;
mod render;
mod resolve;
mod server;
mod setup;
mod source;
mod template;

use std::path::{Path, PathBuf};

use agents_providers::Vendor;

pub use self::{
    folder::Folder,
    guard::Guard,
    isolation::isolate,
    manifest::{NAME_RULE, is_name},
    mistake::Mistake,
    plan::Plan,
    render::{Rendering, Target},
    server::{Server, Transport, fill_secrets},
    setup::{Document, Event, Hook, Profile, Setup, Skill},
    source::{File, Source},
};

/// The profile that uses the vendors' usual homes. It exists without a folder.
pub const DEFAULT: &str = "default";

const VENDORS: &[Vendor] = <Vendor as strum::VariantArray>::VARIANTS;

/// The vendor's configuration folder under `profile`, which holds that profile's login.
pub fn vendor_home(data: &Path, user_home: &Path, profile: &str, vendor: Vendor) -> PathBuf {
    vendor.folder(user_home, moved_home(data, profile, vendor))
}

/// What [`Vendor::home_variable`] says under `profile`. The default profile leaves it alone.
pub fn moved_home(data: &Path, profile: &str, vendor: Vendor) -> Option<PathBuf> {
    (profile != DEFAULT).then(|| data.join("homes").join(profile).join(vendor.to_string()))
}
