use axum::extract::Query;
use maud::{Markup, html};
use serde_json::json;

use super::{projects_field, show};
use crate::access::actors::{Actor, ListActors};
use crate::access::{ActorKind, Role};
use crate::catalog::Call;
use crate::text;
use crate::web::pages::{Paging, Shown, Visit};
use crate::web::ui::{Dialog, action, icon, label, options, section};

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let call = &visit.call;
    let list = call.perform::<ListActors>(paging.arguments(json!({}))).await?;
    let content = html! {
        p.quiet { "Admins run the server. Members plan and edit. Workers claim, report and comment." }
        ul.panel.rows.roomy { @for actor in &list.actors { (row(call, actor)) } }
        (visit.pager(list.next_cursor))
    };
    Ok(show(&visit, "People", section("People and agents", add(call), content)))
}

fn add(call: &Call) -> Markup {
    let fields = html! {
        label {
            "Name"
            input name="name" required autofocus;
            small { "An agent named ana/ci belongs to the person ana." }
        }
        .fields {
            label {
                "Type"
                select name="type" { option value="human" { "Person" } option value="ai_agent" { "Agent" } }
            }
            label { "Role" select name="role" { (options(Role::ALL, Some(&Role::Member))) } }
        }
        (projects_field(None))
    };
    action(call, "create_actor", json!({}))
        .reveal("apiKey")
        .dialog(Dialog::new("new-actor", "Add a person or agent", "Add"), fields)
}

fn row(call: &Call, actor: &Actor) -> Markup {
    let (named, is_person) = (json!({ "name": actor.name }), actor.kind == ActorKind::Human);
    let identities: Vec<_> =
        actor.identities.iter().filter_map(|identity| json!(identity).as_str().map(str::to_owned)).collect();
    let fields = html! {
        label { "Role" select name="role" { (options(Role::ALL, Some(&actor.role))) } }
        (projects_field(actor.projects.as_deref()))
        label {
            "Identities"
            input name="identities" data-as="commas" value=(text::list(identities));
            small { "The upstream accounts that sign in under this name." }
        }
        label { input type="checkbox" name="active" checked[actor.active]; "Active" }
    };
    let (id, title) = (format!("edit-actor-{}", actor.id), format!("Edit {}", actor.name));
    let edit = Dialog::new(&id, &title, "Save").opened_by("ghost", html! { "Edit" });
    html! {
        li id={ "actor-" (actor.id) } {
            span.with-icon.quiet { (icon(if is_person { "person" } else { "agent" })) }
            .main {
                (actor.name)
                small {
                    (label(actor.role.as_str()))
                    @if let Some(projects) = &actor.projects { " of " (text::list(projects)) }
                }
            }
            @if !actor.active { span.chip { "Deactivated" } }
            @if is_person && actor.active {
                (action(call, "create_sign_in_link", named.clone()).reveal("url").button("ghost", "Sign-in link"))
            }
            (action(call, "update_actor", named).edits().dialog(edit, fields))
        }
    }
}
