//! A project's dependencies as a picture: what must come first is on the left.

use std::collections::HashMap;

use axum::extract::{Path, Query};
use maud::{Markup, html};
use serde_json::json;

use super::{Paging, Shown, Visit};
use crate::links::{Dependency, GetDependencyGraph};
use crate::tasks::Status;
use crate::web::ui::layers::{NODE_ROOM, Track, lay_out};
use crate::web::ui::{self, empty, task_path};

const LINKS: usize = 200;
const WIDTH: usize = 216;
const HEIGHT: u32 = 52;
const GAP: usize = 52;

struct Node<'a> {
    reference: &'a str,
    title: Option<&'a str>,
    /// Absent for a task that the reader may not see.
    status: Option<Status>,
}

pub(super) async fn page(visit: Visit, Path(project): Path<String>, Query(paging): Query<Paging>) -> Shown {
    let project = visit.call.project(Some(&project)).await?.name;
    let graph = visit
        .call
        .perform::<GetDependencyGraph>(paging.arguments(json!({ "projectId": project, "limit": LINKS })))
        .await?;
    let content = html! {
        .scroll tabindex="0" {
            @if graph.dependencies.is_empty() {
                (empty("link", "No dependencies yet", html! {
                    "When one task waits for another, the order shows here."
                }))
            } @else {
                p.legend {
                    "A task waits for those on its left."
                    @if graph.next_cursor.is_some() { " These are the newest " (LINKS) " links." }
                }
                (draw(&graph.dependencies))
                (visit.pager(graph.next_cursor))
            }
        }
    };
    Ok(visit.in_project(&project, "Graph", content))
}

fn draw(links: &[Dependency]) -> Markup {
    let (mut nodes, mut indexes, mut edges) = (Vec::new(), HashMap::new(), Vec::new());
    for link in links.iter().rev() {
        let ends =
            [(&link.depends_on, &link.title, link.status), (&link.task, &link.task_title, link.task_status)];
        let [from, to] = ends.map(|(reference, title, status)| {
            *indexes.entry(reference).or_insert_with(|| {
                nodes.push(Node { reference, title: title.as_deref(), status });
                nodes.len() - 1
            })
        });
        edges.push((from, to));
    }
    let tracks = lay_out(nodes.len(), &edges);
    let width = tracks.iter().map(|track| left(track.layer) + WIDTH + 1).max().unwrap_or(0);
    let height =
        tracks.iter().flat_map(|track| &track.heights).max().map_or(0, |lowest| lowest + NODE_ROOM / 2);
    html! {
        svg.graph width=(width) height=(height) role="group" aria-label="Dependency graph" {
            marker #arrow viewBox="0 0 6 6" refX="6" refY="3" markerWidth="4.5" markerHeight="4.5"
                orient="auto" {
                path d="M0 0l6 3-6 3z" {}
            }
            @for &(from, to) in &edges {
                @let unmet = nodes[from].status != Some(Status::Completed);
                path.edge.unmet[unmet] d=(route(&tracks[from], &tracks[to])) marker-end="url(#arrow)" {}
            }
            @for (node, track) in nodes.iter().zip(&tracks) { (node.draw(track)) }
        }
    }
}

fn left(layer: usize) -> usize {
    1 + layer * (WIDTH + GAP)
}

/// A curve across each gap, and a straight line through each layer between.
fn route(from: &Track, to: &Track) -> String {
    let mut path = format!("M{} {}", left(from.layer) + WIDTH, from.middle());
    let passed = from.heights.iter().copied().take(to.layer.saturating_sub(from.layer));
    let stops: Vec<_> = passed.chain([to.middle()]).collect();
    for (layer, step) in (from.layer + 1..).zip(stops.windows(2)) {
        if step[0] != step[1] || layer == to.layer {
            let (end, bend) = (left(layer), left(layer) - GAP / 2);
            path += &format!("H{}C{bend} {} {bend} {} {end} {}", end - GAP, step[0], step[1], step[1]);
        }
    }
    path
}

impl Node<'_> {
    fn draw(&self, track: &Track) -> Markup {
        let (title, status) =
            (self.title.unwrap_or("A task that you cannot see"), self.status.unwrap_or(Status::Blocked));
        html! {
            g transform={ "translate(" (left(track.layer)) " " (track.middle() - HEIGHT / 2) ")" } {
                a href=[self.status.map(|_| task_path(self.reference))] {
                    title { (self.reference) ", " (status) ": " (title) }
                    foreignObject width=(WIDTH) height=(HEIGHT) {
                        .node {
                            span.with-icon { (ui::status(status)) span.ref.clip { (self.reference) } }
                            span.clip { (title) }
                        }
                    }
                }
            }
        }
    }
}
