//! Any part of a long list, at the cost of that part alone.

use std::ops::Range;

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Reader, record::Kind, view::Filed};

/// Which rows of a list to read.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// How many to pass over.
    pub offset: u64,
    /// How many to read. At most 500 are.
    pub limit: u64,
}

/// A part of a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Window")]
pub struct Window<T> {
    /// How many rows the whole list has.
    pub total: u64,
    /// Those that were asked for.
    pub rows: Vec<T>,
}

impl Span {
    const LONGEST: u64 = 500;

    /// The places that it covers in a list of `total` rows.
    pub fn within(self, total: u64) -> Range<u64> {
        self.offset.min(total)..self.offset.saturating_add(self.limit.min(Self::LONGEST)).min(total)
    }
}

impl Reader<'_> {
    /// The list has each group in turn, and within one those records first that this machine got last.
    pub(crate) fn window<T>(
        &self,
        kind: Kind,
        groups: &[RoaringBitmap],
        span: Span,
        shape: impl Fn(Filed) -> Result<T, Error>,
    ) -> Result<Window<T>, Error> {
        let sizes: Vec<_> = groups.iter().map(RoaringBitmap::len).collect();
        let number = |mut place: u64| {
            groups.iter().zip(&sizes).find_map(|(group, &size)| match place.checked_sub(size) {
                Some(later) => {
                    place = later;
                    None
                }
                None => group.select((size - 1 - place) as u32),
            })
        };
        let total = sizes.iter().sum();
        let rows =
            span.within(total).filter_map(number).map(|it| shape(self.view.numbered(kind, it)?));
        Ok(Window { total, rows: rows.collect::<Result<_, _>>()? })
    }
}
