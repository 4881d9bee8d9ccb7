use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::catalog::prelude::*;
use crate::catalog::schema;
use crate::projects::Project;

const MAX_CHARS: usize = 8000;

/// Save or extend the project's rules, which reach every brief. With no arguments, read them.
#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::opaque("rules"))]
pub struct InitProjectRules {
    #[serde(skip_serializing)]
    project_id: Option<String>,
    /// Only recorded: the server reads no path
    #[schemars(length(max = 1000), extend("x-rare" = true))]
    project_path: Option<String>,
    #[schemars(length(max = 200))]
    framework: Option<String>,
    #[schemars(length(max = 200))]
    language: Option<String>,
    /// coding_standards, file_structure, dependencies, testing, or notes (a list of sentences)
    #[serde(skip_serializing)]
    rules: Option<Rules>,
    /// Start afresh instead of extending
    #[serde(default, skip_serializing)]
    #[schemars(extend("x-rare" = true))]
    replace: bool,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct Rules {
    coding_standards: Option<CodingStandards>,
    file_structure: Option<FileStructure>,
    dependencies: Option<Dependencies>,
    testing: Option<Testing>,
    notes: Option<Vec<String>>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct CodingStandards {
    style_guide: Option<String>,
    linting_rules: Option<Map<String, Value>>,
    formatting: Option<Map<String, Value>>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct FileStructure {
    src_layout: Option<Vec<String>>,
    naming_conventions: Option<BTreeMap<String, String>>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct Dependencies {
    allowed: Option<Vec<String>>,
    restricted: Option<Vec<String>>,
    versions: Option<BTreeMap<String, String>>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct Testing {
    framework: Option<String>,
    coverage_threshold: Option<serde_json::Number>,
    test_patterns: Option<Vec<String>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct RulesReply {
    rules: Json,
    guidance: Option<&'static str>,
}

const GUIDANCE: &str = "The server reads no files. Study the repository, then call again with rules: {coding_standards: \
    {style_guide, linting_rules, formatting}, file_structure: {src_layout, naming_conventions}, dependencies: {allowed, \
    restricted, versions}, testing: {framework, coverage_threshold, test_patterns}, notes}. Later calls extend them.";

impl Operation for InitProjectRules {
    const SPEC: Spec = Spec::new(
        "init_project_rules",
        Effect::Destroy,
        Role::Member,
        (Method::POST, "/projects/{projectId}/rules"),
    )
    .listed(&[Main, Shrimp]);
    type Output = RulesReply;

    async fn run(&self, call: &Call) -> Result<RulesReply> {
        let id = call.project_to_write(self.project_id.as_deref()).await?.id;
        let mut project: Project = call.read([Project::select(call, id)]).await?[0].one()?;
        let old = project.rules.clone().map_or_else(|| json!({}), |rules| rules.0);
        let mut new = if self.replace { json!({}) } else { old.clone() };
        extend(&mut new, serde_json::to_value(self)?);
        extend(&mut new, serde_json::to_value(&self.rules)?);
        if new.to_string().chars().count() > MAX_CHARS {
            return Err(Code::TooLarge.because(format!(
                "rules: they go into every brief, so they may hold at most {MAX_CHARS} characters."
            )));
        }
        if new != old {
            project.rules = Some(Json(new.clone())).filter(|rules| rules.0 != json!({}));
            let [guard, save] = project.save(call);
            call.write([
                guard,
                save,
                NewEvent::new(EventKind::RulesUpdated).changes(&old, &new).log(call, Some(id)),
            ])
            .await?;
        }
        let mut rules =
            json!({ "coding_standards": {}, "file_structure": {}, "dependencies": {}, "testing": {} });
        extend(&mut rules, new);
        Ok(RulesReply { rules: Json(rules), guidance: self.rules.is_none().then_some(GUIDANCE) })
    }
}

/// Objects merge, lists gain the items that they lack, and anything else is replaced.
pub(super) fn extend(stored: &mut Value, more: Value) {
    match (stored, more) {
        (_, Value::Null) => {}
        (Value::Object(stored), Value::Object(more)) => {
            more.into_iter().for_each(|(key, value)| extend(stored.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(stored), Value::Array(more)) => {
            let mut seen: std::collections::HashSet<_> = stored.iter().map(Value::to_string).collect();
            stored.extend(more.into_iter().filter(|item| seen.insert(item.to_string())));
        }
        (stored, more) => *stored = more,
    }
}
