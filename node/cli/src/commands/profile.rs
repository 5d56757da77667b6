use agents_api::{Failure, Result};
use agents_profiles::{Mistake, Source};

use crate::shell::Shell;

mod add;
mod list;

pub(super) use self::Command as Args;

commands! {
    List => list,
    Add => add,
}

pub(super) fn read_source(shell: &Shell) -> Result<Source> {
    Source::read(&shell.home.config).map_err(told)
}

pub(super) fn told(mistake: Mistake) -> Failure {
    Failure::new(&mistake, &mistake.hint)
}
