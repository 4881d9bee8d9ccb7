use super::ProjectView;
use crate::catalog::prelude::*;
use crate::macros::word_enum;

word_enum! {
    enum Shown { Active = "active", Closed = "closed" | "archived", All = "all" }
}

/// List projects; by default the active ones.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListProjects {
    status: Option<Shown>,
    #[schemars(range(min = 1, max = 100), extend("x-rare" = true))]
    limit: Option<u32>,
    #[schemars(range(max = 100_000_000), extend("x-rare" = true))]
    offset: Option<u32>,
    cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectList {
    pub projects: Vec<ProjectView>,
    pub total: u64,
    pub next_cursor: Option<String>,
}

const MATCHING: &str = formatcp!(
    "FROM projects p WHERE (:closed IS NULL OR closed = :closed) AND (:scope IS NULL OR p.id IN {SCOPE})"
);

impl Operation for ListProjects {
    const SPEC: Spec = Spec::new("list_projects", Effect::Read, Role::ReadOnly, (Method::GET, "/projects"))
        .listed(&[Main, TaskDriver]);
    type Output = ProjectList;

    async fn run(&self, call: &Call) -> Result<ProjectList> {
        let page = Page { limit: self.limit, cursor: self.cursor.clone(), offset: self.offset };
        let closed = Some(self.status.unwrap_or(Shown::Active)).filter(|shown| *shown != Shown::All);
        let list = call.sql(formatcp!(
            "SELECT p.id AS position, uuid AS id, name, title, iif(closed, 'closed', 'active') AS status, description,
               created_at AS createdAt
             {MATCHING} AND p.id > coalesce(:after, 0) ORDER BY p.id LIMIT :limit OFFSET :offset"
        ));
        let list = page.bind(list)?.bind(":closed", closed.map(|shown| shown == Shown::Closed));
        let total = list.with_sql(formatcp!("SELECT count(*) {MATCHING}"));
        let [rows, total] = call.read([list, total]).await?;
        let (projects, next_cursor) = page.of(&rows)?;
        Ok(ProjectList { projects, total: total.scalar()?, next_cursor })
    }
}
