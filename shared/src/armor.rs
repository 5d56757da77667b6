//! Values that people carry by hand: a label, then base32 of the value and a checksum.
//!
//! Case, dashes and white space mean nothing, so text survives wrapping, mail and retyping.

use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};
use serde::{Serialize, de::DeserializeOwned};

use crate::codec;

const CHECKSUM: usize = 4;

/// Crockford's alphabet, which reads the letters that look like digits as those digits.
static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let mut spec = Specification::new();
    spec.symbols.push_str("0123456789abcdefghjkmnpqrstvwxyz");
    spec.translate.from.push_str("oil");
    spec.translate.to.push_str("011");
    spec.encoding().expect("a valid alphabet")
});

/// Why text is not the value that was expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ArmorError {
    /// It has another label, or none.
    #[error("it does not start with `{0}`")]
    WrongKind(&'static str),
    /// The checksum fails.
    #[error("it is damaged or cut short")]
    Damaged,
}

/// Writes `value` as one word that starts with `label`.
pub fn encode(label: &str, value: &impl Serialize) -> String {
    let mut bytes = codec::encode(value);
    bytes.extend(checksum(label, &bytes));
    format!("{label}{}", BASE32.encode(&bytes))
}

/// Undoes [`encode`].
pub fn decode<T: DeserializeOwned>(label: &'static str, text: &str) -> Result<T, ArmorError> {
    let essence =
        |text: &str| text.replace(|c: char| c == '-' || c.is_whitespace(), "").to_lowercase();
    let text = essence(text);
    let digits = text.strip_prefix(&essence(label)).ok_or(ArmorError::WrongKind(label))?;
    let bytes = BASE32.decode(digits.as_bytes()).map_err(|_| ArmorError::Damaged)?;
    match bytes.split_last_chunk() {
        Some((value, sum)) if *sum == checksum(label, value) => {
            codec::decode(value).map_err(|_| ArmorError::Damaged)
        }
        _ => Err(ArmorError::Damaged),
    }
}

fn checksum(label: &str, bytes: &[u8]) -> [u8; CHECKSUM] {
    let hash = blake3::derive_key("agents armor v1", &[label.as_bytes(), bytes].concat());
    std::array::from_fn(|index| hash[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_and_retyped_text_reads_the_same() {
        let text = encode("note-", &[0u8, 1, 2, 3, 250]);
        let (label, digits) = text.split_at(5);
        let retyped = format!(" {label}\r\n{}\n", digits.replace('0', "O").to_uppercase());
        assert_eq!(decode("note-", &retyped), Ok([0u8, 1, 2, 3, 250]));
    }

    #[test]
    fn every_changed_or_missing_digit_is_noticed() {
        let text = encode("note-", &"some value");
        for at in 5..text.len() {
            let mut changed = text.clone();
            changed.replace_range(at..=at, if &text[at..=at] == "7" { "8" } else { "7" });
            assert_eq!(decode::<String>("note-", &changed), Err(ArmorError::Damaged));
            assert_eq!(decode::<String>("note-", &text[..at]), Err(ArmorError::Damaged));
        }
        assert_eq!(decode::<String>("other-", &text), Err(ArmorError::WrongKind("other-")));
    }
}
