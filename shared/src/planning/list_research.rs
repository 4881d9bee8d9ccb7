use crate::catalog::prelude::*;
use crate::tasks::search;

/// List or search the topics that research_mode has saved.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListResearch {
    project_id: Option<String>,
    /// Words to search for
    #[schemars(length(max = 1000))]
    query: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topics {
    research: Vec<Topic>,
    next_cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct Topic {
    project: String,
    topic: String,
    timestamp: Timestamp,
    findings: u64,
    recommendation: Option<String>,
}

impl Operation for ListResearch {
    const SPEC: Spec = Spec::new("list_research", Effect::Read, Role::ReadOnly, (Method::GET, "/research"));
    type Output = Topics;

    async fn run(&self, call: &Call) -> Result<Topics> {
        let project = call.named_project(self.project_id.as_deref()).await?;
        let list = call.sql(formatcp!(
            "SELECT r.id, (SELECT name FROM projects WHERE id = r.project) AS project, r.topic, r.updated_at AS timestamp,
               json_array_length(r.notes, '$.findings') AS findings,
               substr(r.notes ->> '$.recommendations[#-1].primary', 1, 500) AS recommendation
             FROM research r WHERE r.id > coalesce(:after, 0) AND r.project = coalesce(:project, r.project)
               AND (:scope IS NULL OR r.project IN {SCOPE}) AND (:query IS NULL OR r.id IN (SELECT rowid FROM research_search(:query)))
             ORDER BY r.id LIMIT :limit OFFSET :offset"
        ));
        let list = self.page.bind(list)?.bind(":project", project.map(|project| project.id));
        let [rows] = call.read([list.bind(":query", self.query.as_deref().map(search::all_words))]).await?;
        let (research, next_cursor) = self.page.of(&rows)?;
        Ok(Topics { research, next_cursor })
    }
}
