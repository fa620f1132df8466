//! Scenarios in a URL's query or fragment.

use super::{Entries, Scenario, file};
use crate::input::{Checked, InputError, MOST_BYTES, check_size};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

/// The key of a whole scenario, as deflated JSON in base64.
pub(super) const PACKED: &str = "z";

/// Longer links are packed.
const LONGEST_PLAIN: usize = 1500;

/// Several times as many as any model has.
const MOST_SETTINGS: usize = 200;

/// Of 10. The address is packed again after every change, so speed counts for more than the last few per cent.
const COMPRESSION_LEVEL: u8 = 3;

/// In bytes. Base64 makes four characters of every three, and arbitrary numbers hardly compress.
const LARGEST_LINKED_MODEL: usize = 600_000;

/// The keys and values in a query or a fragment, with or without its leading mark.
pub(super) fn pairs(part: &str) -> impl Iterator<Item = (String, String)> {
    // A link copied out of HTML source keeps “&amp;”.
    form_urlencoded::parse(part.trim_start_matches(['?', '#']).as_bytes())
        .map(|(key, value)| (key.trim_start_matches("amp;").into(), value.into()))
}

/// The settings in a fragment and in our part of a query, which [`super::site`] finds. The fragment's come last.
pub fn read(query: &str, fragment: &str) -> Checked<Entries> {
    check_size(query.len() + fragment.len()).map_err(|cause| InputError::new("link", cause))?;
    let mut entries = Entries::new();
    for part in [query, fragment] {
        let mut unpacked = false;
        for (key, value) in pairs(part) {
            match key.as_str() {
                PACKED if std::mem::replace(&mut unpacked, true) => {
                    return Err(InputError::new(PACKED, "may be given only once"));
                }
                PACKED => entries.extend(file::read(PACKED, &unpack(&value)?)?),
                _ => entries.push((key, value.into())),
            }
            if entries.len() > MOST_SETTINGS {
                return Err(InputError::new("link", format!("has more than the limit of {MOST_SETTINGS} settings")));
            }
        }
    }
    Ok(entries)
}

pub(super) fn pack(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(text.as_bytes(), COMPRESSION_LEVEL))
}

pub(super) fn unpack(text: &str) -> Checked<String> {
    let damaged = || InputError::new(PACKED, "the packed scenario is damaged; the link may have been cut short");
    let packed = BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| damaged())?;
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MOST_BYTES).map_err(|error| match error
        .status
    {
        miniz_oxide::inflate::TINFLStatus::HasMoreOutput => {
            InputError::new(PACKED, "unpacks to more than the limit of 8 MB")
        }
        _ => damaged(),
    })?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Whether a link to the scenario stays under the million or so characters that browsers open.
pub fn fits(scenario: &Scenario) -> bool {
    scenario.source.bytes() <= LARGEST_LINKED_MODEL
}

pub const TOO_LARGE: &str = "This model is too large for a link, so the address does not hold it. Keep it with “Save as a file”, or share it as one HTML file.";

/// The fragment for a scenario, without its `#`.
pub fn write(scenario: &Scenario) -> String {
    let pairs = scenario.as_text();
    let plain = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace("%2C", ",");
    if plain.len() <= LONGEST_PLAIN {
        return plain;
    }
    format!("{PACKED}={}", pack(&file::write(scenario)))
}
