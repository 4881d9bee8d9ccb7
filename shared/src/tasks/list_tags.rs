use crate::catalog::prelude::*;

/// The tags in use in a project, with how many tasks have each.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTags {
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TagList {
    pub tags: Vec<TagCount>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TagCount {
    pub tag: String,
    pub count: u64,
}

impl Operation for ListTags {
    const SPEC: Spec =
        Spec::new("list_tags", Effect::Read, Role::ReadOnly, (Method::GET, "/projects/{projectId}/tags"));
    type Output = TagList;

    async fn run(&self, call: &Call) -> Result<TagList> {
        let project = call.project(self.project_id.as_deref()).await?;
        let list = call.sql(
            "SELECT tag, count(*) AS count FROM task_tags INDEXED BY tags_by_project
             WHERE project = :project AND tag > coalesce(:after, '') GROUP BY tag ORDER BY tag LIMIT :limit OFFSET :offset",
        );
        let [rows] = call
            .read([self
                .page
                .bind_window(list)
                .bind(":project", project.id)
                .bind(":after", &self.page.cursor)])
            .await?;
        let (tags, next_cursor) = self.page.of(&rows)?;
        Ok(TagList { tags, next_cursor })
    }
}
