//! The tray's picture: two cells of `icons/tray.png`, one over the other. Its first row has the
//! states, and its second the badges from 1 to 9+.

use agents_api::console::SyncState;
use tauri::{image::Image, include_image};

use super::Standing;

const SHEET: Image<'static> = include_image!("icons/tray.png");
/// A cell's side, in pixels.
const SIDE: usize = 64;
const BADGES: usize = 10;

type Rgba = [u8; 4];

pub(super) fn draw(standing: Standing, waiting: usize) -> ksni::Icon {
    let state = match standing {
        Standing::Running(SyncState::Synced | SyncState::Alone) => 0,
        Standing::Running(SyncState::Syncing) => 1,
        Standing::Running(SyncState::Offline | SyncState::Revoked) => 2,
        Standing::Running(SyncState::Paused) => 3,
        Standing::NotSetUp | Standing::Disabled | Standing::Stopped => 4,
    };
    let mut pixels = cell(0, state);
    if let Some(badge) = waiting.min(BADGES).checked_sub(1) {
        pixels = cell(1, badge).into_iter().zip(pixels).map(over).collect();
    }
    let data = pixels.into_iter().flat_map(|[r, g, b, a]| [a, r, g, b]).collect();
    ksni::Icon { width: SIDE as i32, height: SIDE as i32, data }
}

fn cell(row: usize, column: usize) -> Vec<Rgba> {
    let sheet = SHEET;
    let lines = sheet.rgba().as_chunks().0.chunks(sheet.width() as usize);
    lines.skip(row * SIDE).take(SIDE).flat_map(|it| &it[column * SIDE..][..SIDE]).copied().collect()
}

fn over((top, bottom): (Rgba, Rgba)) -> Rgba {
    let above = u32::from(top[3]);
    let below = u32::from(bottom[3]) * (255 - above) / 255;
    let mix = |channel: usize| {
        let sum = u32::from(top[channel]) * above + u32::from(bottom[channel]) * below;
        sum.checked_div(above + below).unwrap_or(0) as u8
    };
    [mix(0), mix(1), mix(2), (above + below) as u8]
}
