//! How a check fails.

use std::fmt;

/// A promise that the system broke, in words.
#[derive(Clone, PartialEq, Eq)]
pub struct Violation(pub String);

/// The result of anything during which promises are checked.
pub type Checked<T = ()> = Result<T, Violation>;

/// An error that the simulation gave no cause for is a violation too.
impl<E: std::error::Error> From<E> for Violation {
    fn from(error: E) -> Self {
        Self(format!("unexpected error: {error}"))
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

macro_rules! ensure {
    ($holds:expr, $($otherwise:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Violation(format!($($otherwise)+)));
        }
    }};
}
pub(crate) use ensure;
