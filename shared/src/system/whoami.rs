use crate::access::ActorKind;
use crate::catalog::prelude::*;
use crate::limits;
use crate::planning::{Question, SELECT_QUESTIONS};
use crate::queue::Lease;
use crate::tasks::{Budget, REF};

const ROWS: usize = 100;

/// Your name and role, your leases and your open questions: call it after losing context.
#[derive(Deserialize, JsonSchema)]
pub struct Whoami {}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Identity {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ActorKind,
    pub role: Role,
    /// The projects that the credential is limited to, if it is.
    pub projects: Option<Vec<String>>,
    /// Of all agents on this actor, newest first. get_next_task with one's agentName gives its brief again.
    leases: Option<Vec<HeldTask>>,
    questions: Option<Vec<Question>>,
    cut: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct HeldTask {
    r#ref: String,
    title: String,
    #[serde(flatten)]
    lease: Lease,
}

impl Operation for Whoami {
    const SPEC: Spec =
        Spec::new("whoami", Effect::Read, Role::ReadOnly, (Method::GET, "/me")).listed(&[Main, TaskFlow]);
    type Output = Identity;

    async fn run(&self, call: &Call) -> Result<Identity> {
        let queries = [
            formatcp!("SELECT name FROM projects WHERE id IN {SCOPE}"),
            formatcp!(
                "SELECT {REF} AS ref, t.title, {} FROM leases l INDEXED BY one_live_lease_per_agent CROSS JOIN tasks t ON t.id = l.task
                 WHERE l.outcome IS NULL AND l.actor = :actor AND l.id = coalesce(:own_lease, l.id) AND (:scope IS NULL OR l.project IN {SCOPE})
                 ORDER BY l.id DESC LIMIT {ROWS}",
                Lease::COLUMNS
            ),
            formatcp!("{SELECT_QUESTIONS} WHERE q.asked_by = :actor AND :own_lease IS NULL AND {} LIMIT {ROWS}", Question::IS_OPEN),
        ];
        let [projects, leases, questions] =
            call.read(queries.map(|text| call.sql(text).bind(":own_lease", call.caller.lease))).await?;
        let mut budget = Budget::new(limits::REPLY_ROOM);
        let [all_leases, all_questions] = [&leases, &questions].map(|rows| rows.rows.len() < ROWS);
        let mut leases = (!leases.is_empty()).then(|| leases.all()).transpose()?;
        let mut questions = (!questions.is_empty()).then(|| questions.all()).transpose()?;
        budget.list(&mut leases, all_leases, 12_000, || "leases: list_active_agents has them all".to_owned());
        budget.list(&mut questions, all_questions, 12_000, || {
            "questions: list_questions has them all".to_owned()
        });
        let caller = &call.caller;
        let projects = caller.scope.as_ref().map(|_| projects.column()).transpose()?;
        Ok(Identity {
            name: caller.name.to_string(),
            kind: caller.kind,
            role: caller.role,
            projects,
            leases,
            questions,
            cut: budget.cuts(),
        })
    }
}
