//! The style sheet and scripts, embedded in the binary and served under a path that changes with them.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use http::header;

use crate::{Code, Result};

struct Asset {
    name: &'static str,
    media_type: &'static str,
    text: &'static str,
}

macro_rules! embed {
    ($($path:expr),+) => {
        concat!($(include_str!(concat!("../../assets/", $path))),+)
    };
}

macro_rules! script {
    ($name:literal) => {
        Asset {
            name: $name,
            media_type: "text/javascript; charset=utf-8",
            text: embed!(concat!("js/", $name)),
        }
    };
}

const ASSETS: &[Asset] = &[
    Asset { name: "icon.svg", media_type: "image/svg+xml", text: embed!("icon.svg") },
    Asset {
        name: "app.css",
        media_type: "text/css; charset=utf-8",
        text: embed!(
            "css/base.css",
            "css/controls.css",
            "css/layout.css",
            "css/parts.css",
            "css/board.css",
            "css/pages.css"
        ),
    },
    script!("api.js"),
    script!("app.js"),
    script!("dom.js"),
    script!("drag.js"),
    script!("fields.js"),
    script!("forms.js"),
    script!("keys.js"),
    script!("live.js"),
    script!("morph.js"),
    script!("selection.js"),
    script!("time.js"),
];

/// One FNV-1a hash for all of them, so that scripts can import each other by relative path.
const VERSION: &str = const_format::formatcp!("{}", fingerprint(ASSETS));

const fn fingerprint(mut assets: &[Asset]) -> u32 {
    let mut hash = 0x811c_9dc5_u32;
    while let [asset, later @ ..] = assets {
        let mut bytes = asset.text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
            bytes = rest;
        }
        assets = later;
    }
    hash
}

pub(super) fn url(name: &str) -> String {
    format!("/assets/{VERSION}/{name}")
}

pub(super) async fn serve(Path((version, name)): Path<(String, String)>) -> Result<Response> {
    let asset = ASSETS.iter().find(|asset| asset.name == name);
    let asset = asset.ok_or_else(|| Code::NotFound.because("There is no such asset."))?;
    // During an upgrade, a page from one version may ask a host that runs the other.
    let caching = if version == VERSION { "public, max-age=31536000, immutable" } else { "no-store" };
    let headers = [
        (header::CONTENT_TYPE, asset.media_type),
        (header::CACHE_CONTROL, caching),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, asset.text).into_response())
}
