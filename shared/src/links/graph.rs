use super::{Dependency, SELECT_DEPENDENCIES};
use crate::catalog::prelude::*;

/// A project's `depends_on` links, newest first, with the title and status of both ends.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetDependencyGraph {
    project_id: Option<String>,
    /// Only links that still hold a task back
    #[serde(default)]
    unmet: bool,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyGraph {
    pub dependencies: Vec<Dependency>,
    pub next_cursor: Option<String>,
}

impl Operation for GetDependencyGraph {
    const SPEC: Spec = Spec::new(
        "get_dependency_graph",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/graph"),
    );
    type Output = DependencyGraph;

    async fn run(&self, call: &Call) -> Result<DependencyGraph> {
        let project = call.project(self.project_id.as_deref()).await?;
        let list = call.sql(formatcp!(
            "{SELECT_DEPENDENCIES} WHERE l.id < coalesce(:after, 1 << 62) AND l.kind = 'depends_on' AND (l.unmet OR NOT :unmet)
               AND +t.project IS :project AND t.deleted_at IS NULL
             ORDER BY l.id DESC LIMIT :limit OFFSET :offset"
        ));
        let [rows] = call
            .read([self.page.bind(list)?.bind(":project", project.id).bind(":unmet", self.unmet)])
            .await?;
        let (dependencies, next_cursor) = self.page.of(&rows)?;
        Ok(DependencyGraph { dependencies, next_cursor })
    }
}
