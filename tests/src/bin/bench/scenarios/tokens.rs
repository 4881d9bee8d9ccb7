use taskyard_tests::Value;

use super::native;
use crate::{Scale, report};

pub async fn run(_: Scale) {
    let server = native();
    for (style, calls) in [("claim", 2.0), ("next", 1.1)] {
        let url = server.project().await.at("/mcp").mcp_url();
        let cost: Value = server.script("tests/bench/tokens.js").arg(url).arg(style).run().await.parse().unwrap();
        let label = if style == "next" { "with next: true" } else { "claim, then complete" };
        report::at_most(format!("{label}: calls"), cost["calls"].as_f64().unwrap(), calls, "");
        report::at_most(format!("{label}: reply tokens (o200k)"), cost["tokens"].as_f64().unwrap(), 370.0, "");
    }
}
