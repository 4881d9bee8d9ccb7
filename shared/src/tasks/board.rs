use super::TaskView;
use super::filter::Filter;
use super::list::{Field, rows};
use super::selection::{Selection, Total};
use super::sorting::Sort;
use crate::activity::{EventId, LAST_EVENT};
use crate::catalog::Order;
use crate::catalog::prelude::*;
use crate::db::Mode;
use crate::projects::{Project, ProjectHandle};
use crate::workflow::{Kind, Move};

/// A project's board: the first tasks of each column, by priority, or newest first where work has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetBoard {
    #[serde(flatten)]
    filter: Filter,
    #[serde(default)]
    fields: Vec<Field>,
    /// Tasks in each column (default 20)
    #[schemars(range(min = 1, max = 500))]
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Board {
    pub project: String,
    pub columns: Vec<Column>,
    /// A live stream that resumes here misses nothing.
    pub last_event: EventId,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    pub state: String,
    pub kind: Kind,
    pub total: u64,
    pub total_capped: Option<bool>,
    pub tasks: Vec<TaskView>,
    pub moves: Vec<Move<String>>,
}

const CROWDED_STATES: &str =
    "SELECT state FROM task_counts WHERE project = :project GROUP BY state HAVING sum(n) > 500";

impl Operation for GetBoard {
    const SPEC: Spec =
        Spec::new("get_board", Effect::Read, Role::ReadOnly, (Method::GET, "/projects/{projectId}/board"));
    type Output = Board;

    async fn run(&self, call: &Call) -> Result<Board> {
        let select = Project::select(call, call.project(self.filter.project_id.as_deref()).await?.id);
        let crowded = select.with_sql(CROWDED_STATES);
        let [project, crowded] = call.read([select, crowded]).await?;
        let (project, crowded): (Project, Vec<String>) = (project.one()?, crowded.column()?);
        let (handle, workflow) = (ProjectHandle::from(&project), &project.workflow);
        let only = self.filter.state.as_deref().map(|state| workflow.state(state)).transpose()?;
        let states: Vec<_> =
            workflow.states.iter().filter(|state| only.is_none_or(|only| only == *state)).collect();
        let queries = states.iter().flat_map(|state| {
            let selection = Selection::new(
                call,
                &Filter { state: Some((*state).clone()), ..self.filter.clone() },
                Some(&handle),
            );
            let selection = if crowded.contains(state) { selection } else { selection.among_few() };
            let sort = if workflow.kind(state).has_ended() { Sort::Created } else { Sort::Priority };
            let rows = rows(call, &selection, sort, Order::Desc, &self.fields);
            [rows.bind(":limit", self.limit.unwrap_or(20)), selection.total()]
        });
        let mut results = call
            .run(Mode::Read, queries.chain([call.sql(formatcp!("SELECT {LAST_EVENT}"))]).collect())
            .await?;

        let last_event = results.pop().unwrap_or_default().scalar()?;
        let columns = states.into_iter().zip(results.as_chunks().0).map(|(state, [tasks, total])| {
            let total = Total::of(total)?;
            Ok(Column {
                state: state.clone(),
                kind: workflow.kind(state),
                total: total.count,
                total_capped: total.capped.then_some(true),
                tasks: TaskView::all(call, tasks)?,
                moves: workflow.available(state),
            })
        });
        Ok(Board { columns: columns.collect::<Result<_>>()?, project: handle.name, last_event })
    }
}
