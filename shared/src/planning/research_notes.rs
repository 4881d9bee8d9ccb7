//! What is known about a topic.

use crate::catalog::prelude::*;
use crate::limits;
use crate::tasks::Budget;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Notes {
    /// Each {summary, details, pros, cons}
    #[schemars(length(max = 200))]
    findings: Vec<Finding>,
    /// Each {primary, alternatives, rationale}
    #[schemars(length(max = 50))]
    recommendations: Vec<Recommendation>,
    /// Each {title, url, relevance}
    #[schemars(length(max = 200))]
    resources: Vec<Source>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "summary"))]
struct Finding {
    summary: String,
    #[serde(default)]
    details: Vec<String>,
    #[serde(default)]
    pros: Vec<String>,
    #[serde(default)]
    cons: Vec<String>,
}

#[skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "primary"))]
struct Recommendation {
    primary: String,
    #[serde(default)]
    alternatives: Vec<String>,
    rationale: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "url"))]
struct Source {
    title: Option<String>,
    url: String,
    relevance: Option<serde_json::Number>,
}

impl Notes {
    /// Cuts them to a reply's size, and says so if it did.
    pub fn fit(&mut self) -> Option<Vec<String>> {
        fn fit<T: Serialize>(budget: &mut Budget, list: &mut Vec<T>, most: usize) {
            let mut items = Some(std::mem::take(list));
            budget.list(&mut items, true, most, || "full: true gives it all".to_owned());
            *list = items.unwrap_or_default();
        }
        let mut budget = Budget::new(limits::REPLY_ROOM);
        fit(&mut budget, &mut self.recommendations, 5000);
        fit(&mut budget, &mut self.resources, 4000);
        fit(&mut budget, &mut self.findings, limits::REPLY_CHARS);
        budget.cuts()
    }
}
