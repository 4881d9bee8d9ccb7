//! What a reviewer's checks add up to.

use crate::catalog::prelude::*;

#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "criterion"))]
pub(super) struct Check {
    /// Left out, it is the task's criterion at the same position
    #[schemars(length(max = 2000))]
    pub criterion: Option<String>,
    #[schemars(length(max = 4000))]
    pub evidence: Option<String>,
    pub passed: Option<bool>,
}

/// Stands in where neither the task nor the reviewer names a criterion.
const IMPLICIT: &str = "The task is done as instructed";

pub(super) struct Verdict {
    /// One for each of the task's criteria, then any others that the reviewer added.
    pub checks: Vec<Check>,
    pub issues: Vec<String>,
}

impl Verdict {
    pub fn of(criteria: &[String], given: &[Check], issues: &[String]) -> Self {
        let mut checks: Vec<_> = criteria
            .iter()
            .map(|criterion| Check { criterion: Some(criterion.clone()), ..Check::default() })
            .collect();
        let names: Vec<_> = criteria.iter().map(|criterion| plain(criterion)).collect();
        for (position, check) in given.iter().enumerate() {
            let name = check.criterion.as_deref().map(plain).or_else(|| names.get(position).cloned());
            let Some(name) = name.filter(|name| names.contains(name)) else {
                checks.push(check.clone());
                continue;
            };
            // A task may list a criterion twice. One that has failed stays failed.
            for (slot, own) in checks.iter_mut().zip(&names) {
                if *own == name && slot.passed != Some(false) {
                    *slot = Check { criterion: slot.criterion.take(), ..check.clone() };
                }
            }
        }
        if checks.is_empty() {
            checks.push(Check::default());
        }
        for check in &mut checks {
            check.criterion.get_or_insert_with(|| IMPLICIT.to_owned());
            check.evidence.take_if(|evidence| evidence.trim().is_empty() || evidence == PLACEHOLDER);
        }
        let failures =
            checks.iter().filter(|check| check.passed == Some(false)).map(|check| match &check.evidence {
                Some(evidence) => format!("Not met: {} ({evidence})", check.name()),
                None => format!("Not met: {}", check.name()),
            });
        Self { issues: issues.iter().cloned().chain(failures).collect(), checks }
    }

    pub fn missing_evidence(&self) -> Vec<String> {
        self.checks
            .iter()
            .filter(|check| check.evidence.is_none())
            .map(|check| format!("No evidence for: {}", check.name()))
            .collect()
    }

    /// The checks with a blank to fill in wherever evidence is missing.
    pub fn form(&self) -> Vec<Check> {
        let blank = |check: &Check| Check {
            evidence: check.evidence.clone().or_else(|| Some(PLACEHOLDER.to_owned())),
            passed: Some(true),
            criterion: check.criterion.clone(),
        };
        self.checks.iter().map(blank).collect()
    }
}

const PLACEHOLDER: &str = "<what you ran or saw>";

impl Check {
    fn name(&self) -> &str {
        self.criterion.as_deref().unwrap_or(IMPLICIT)
    }
}

fn plain(text: &str) -> String {
    text.trim().trim_end_matches('.').to_lowercase()
}
