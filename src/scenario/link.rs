//! Scenarios in a URL's query or fragment.

use super::{Entries, Scenario, file};
use crate::input::{Checked, InputError, MOST_BYTES, check_size};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

/// The key of a whole scenario, as deflated JSON in base64.
const PACKED: &str = "z";

/// Longer links are packed.
const LONGEST_PLAIN: usize = 1500;

/// What mail, chat, advertising and course systems add to links.
const TRACKING_PREFIXES: [&str; 10] = ["utm_", "mc_", "_ga", "_gl", "_hs", "hsa_", "pk_", "mtm_", "vero_", "oly_"];
const TRACKING_KEYS: [&str; 16] = [
    "ref",
    "ref_src",
    "source",
    "si",
    "igsh",
    "igshid",
    "gbraid",
    "wbraid",
    "gad_source",
    "srsltid",
    "mkt_tok",
    "li_fat_id",
    "module_item_id",
    "verifier",
    "wrap",
    "forcedownload",
];

fn is_tracking(key: &str) -> bool {
    let clicked = key.ends_with("clid") || key.ends_with("clkid");
    clicked || TRACKING_KEYS.contains(&key) || TRACKING_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

/// The settings in a query and a fragment, each with or without its leading mark. The fragment's come last.
pub fn read(query: &str, fragment: &str) -> Checked<Entries> {
    check_size(query.len() + fragment.len()).map_err(|cause| InputError::new("link", cause))?;
    let mut entries = Entries::new();
    for part in [query, fragment] {
        let mut unpacked = false;
        for (key, value) in form_urlencoded::parse(part.trim_start_matches(['?', '#']).as_bytes()) {
            // A link copied out of HTML source keeps “&amp;”.
            match key.trim_start_matches("amp;") {
                PACKED if std::mem::replace(&mut unpacked, true) => {
                    return Err(InputError::new(PACKED, "may be given only once"));
                }
                PACKED => entries.extend(unpack(&value)?),
                key if is_tracking(key) => {}
                key => entries.push((key.into(), value.as_ref().into())),
            }
            if entries.len() > 200 {
                return Err(InputError::new("link", "has more than the limit of 200 settings"));
            }
        }
    }
    Ok(entries)
}

/// A query without its settings. What remains belongs to the host, which may need it to serve the page again.
pub fn foreign_part(query: &str) -> String {
    let foreign =
        query.trim_start_matches('?').split('&').filter(|pair| is_tracking(pair.split('=').next().unwrap_or(pair)));
    foreign.collect::<Vec<_>>().join("&")
}

fn unpack(text: &str) -> Checked<Entries> {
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
    file::read(PACKED, &String::from_utf8_lossy(&bytes))
}

/// Whether a link to the scenario stays under the million or so characters that browsers open.
pub fn fits(scenario: &Scenario) -> bool {
    scenario.source.0.len() <= 600_000
}

pub const TOO_LARGE: &str = "This model is too large for a link, so the address does not hold it. Keep it with “Save as a file”, or share it as one HTML file.";

/// The fragment for a scenario, without its `#`.
pub fn write(scenario: &Scenario) -> String {
    let pairs = scenario.as_text();
    let plain = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace("%2C", ",");
    if plain.len() <= LONGEST_PLAIN {
        return plain;
    }
    let packed = miniz_oxide::deflate::compress_to_vec(file::write(scenario).as_bytes(), 3);
    format!("{PACKED}={}", BASE64_URL_SAFE_NO_PAD.encode(packed))
}
