//! A project's own settings, rules and workflow.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::{Shown, Visit, frame};
use crate::catalog::Call;
use crate::projects::{GetProject, ProjectStatus, ProjectView};
use crate::tasks::Review;
use crate::text;
use crate::web::ui::{self, Dialog, action, icon, label, options, route, section};
use crate::workflow::{GetWorkflow, Workflow};

pub(super) async fn page(visit: Visit, Path(project): Path<String>) -> Shown {
    let (call, this) = (&visit.call, json!({ "projectId": project }));
    let (found, flow) =
        futures::try_join!(call.perform::<GetProject>(this.clone()), call.perform::<GetWorkflow>(this))?;
    let project = &found.project;
    let content = html! {
        (general(call, project)) (rules(call, project)) (workflow(call, project, &flow.workflow))
        (closing(call, project))
    };
    Ok(visit.in_project(&project.name, "Settings", frame::column(content)))
}

fn general(call: &Call, project: &ProjectView) -> Markup {
    let config = project.config.clone().unwrap_or_default();
    let number = |title, name: &str, value: Option<u32>| {
        html! {
            label {
                (title)
                input type="number" min="0" name={ "config." (name) } value=[value]
                    required[name != "maxRunning"] placeholder="No limit";
            }
        }
    };
    let fields = html! {
        label.narrow { "Title" input name="title" value=[&project.title] placeholder=(project.name); }
        label {
            "Description"
            textarea.short name="description" { (project.description.as_deref().unwrap_or_default()) }
        }
        label {
            "Instructions"
            textarea name="instructions" { (project.instructions.as_deref().unwrap_or_default()) }
            small { "Every agent gets these with its task." }
        }
        .fields.thirds {
            label {
                "Review of new tasks"
                select name="config.review" { (options(Review::ALL.iter().copied(), config.review)) }
            }
            (number("Most tasks running at once", "maxRunning", config.max_running))
            (number("Lease, in minutes", "defaultLeaseDurationMinutes", config.default_lease_duration_minutes))
            (number("Retries", "defaultMaxRetries", config.default_max_retries))
            (number("Seconds before a retry", "retryDelaySeconds", config.retry_delay_seconds))
        }
    };
    let content = match route(call, "update_project") {
        Some(_) => action(call, "update_project", json!({ "projectId": project.name }))
            .edits()
            .done("Saved")
            .form(html! { (fields) .row.end { button.primary { "Save project" } } }),
        None => html! { fieldset.stack disabled { (fields) } },
    };
    section("Project", html! {}, html! { .panel.pad { (content) } })
}

fn rules(call: &Call, project: &ProjectView) -> Markup {
    let mut standards =
        project.rules.as_ref().and_then(|rules| rules.0.as_object().cloned()).unwrap_or_default();
    let [path, language, framework, notes] = ["projectPath", "language", "framework", "notes"]
        .map(|key| standards.shift_remove(key).unwrap_or_default());
    let notes: Vec<_> = notes.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let edit = action(
        call,
        "init_project_rules",
        json!({ "projectId": project.name, "projectPath": path, "replace": true }),
    )
    .done("Saved");
    let field = html! {
        .fields {
            label { "Language" input name="language" value=[language.as_str()] autofocus; }
            label { "Framework" input name="framework" value=[framework.as_str()]; }
        }
        label {
            "Standards"
            textarea.code name="rules" data-as="json" { (format!("{:#}", json!(standards))) }
            small { "JSON, with any of coding_standards, file_structure, dependencies and testing." }
        }
        label {
            "Notes"
            textarea name="rules.notes" data-as="lines" placeholder="One to a line" { (notes.join("\n")) }
        }
    };
    let content = html! {
        p.quiet {
            "Standards that go into every brief. An agent can draft them from the repository with "
            code { "init_project_rules" }
            "."
        }
        @if let Some(rules) = &project.rules { (ui::value(&rules.0)) }
    };
    section("Rules", edit.dialog(Dialog::new("edit-rules", "Edit rules", "Save rules"), field), content)
}

fn workflow(call: &Call, project: &ProjectView, workflow: &Workflow) -> Markup {
    let edit = action(call, "set_workflow", json!({ "projectId": project.name })).done("Saved");
    let field = html! {
        textarea.code name="workflow" data-as="json" required aria-label="Workflow, as JSON" {
            (format!("{:#}", json!(workflow)))
        }
        label {
            "Where the cards of removed columns go"
            input name="mapping" data-as="json" placeholder=r#"{"old_column": "new_column"}"#;
        }
    };
    let ways_out = |state| {
        text::list(workflow.moves(state).iter().map(|step| format!("{} → {}", step.name, label(step.to))))
    };
    let content = html! {
        p.quiet { "The board's columns, what each means to the queue, and where a card can go from it." }
        ul.panel.rows.roomy {
            @for state in &workflow.states {
                @let kind = workflow.kind(state);
                li {
                    span class={ "with-icon is-" (kind) } { (icon(kind.as_str())) }
                    .main { (label(state)) small { (ways_out(state)) } }
                    span.chip { (kind) }
                }
            }
        }
    };
    section(
        "Workflow",
        edit.dialog(Dialog::new("edit-workflow", "Edit workflow", "Save workflow"), field),
        content,
    )
}

fn closing(call: &Call, project: &ProjectView) -> Markup {
    let (status, verb) = match project.status {
        ProjectStatus::Active => (ProjectStatus::Closed, "Close project"),
        ProjectStatus::Closed => (ProjectStatus::Active, "Reopen project"),
    };
    action(call, "update_project", json!({ "projectId": project.name, "status": status }))
        .in_a_row()
        .confirm(format!("{verb}?"))
        .form(html! {
            p.quiet { "A closed project takes no new tasks or claims, and stays readable." }
            button.danger.push { (verb) }
        })
}
