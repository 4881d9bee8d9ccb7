//! A project's counts, and its last thirty days.

use std::time::Duration;

use axum::extract::Path;
use maud::html;
use serde_json::json;

use super::{Shown, Visit};
use crate::projects::{Day, GetProjectStats};
use crate::tasks::Status;
use crate::web::ui::{self, Chart, link};

const DAYS: u64 = 30;

pub(super) async fn page(visit: Visit, Path(project): Path<String>) -> Shown {
    let stats = visit.call.perform::<GetProjectStats>(json!({ "projectId": project, "days": DAYS })).await?;
    let recorded = stats.days.unwrap_or_default();
    let series = |measure: fn(&Day) -> u64| -> Vec<_> {
        let day = |ago| (visit.call.now() - Duration::from_secs(ago * 86_400)).to_datetime().date_naive();
        let value = |day: String| recorded.iter().find(|known| known.day == day).map_or(0, measure) as f64;
        (0..DAYS)
            .rev()
            .map(day)
            .map(|day| (day.format("%b %-d").to_string(), value(day.to_string())))
            .collect()
    };
    let total = |measure: fn(&Day) -> u64| recorded.iter().map(measure).sum::<u64>();
    let count = |title, tone, caption, measure| Chart {
        title,
        tone,
        headline: ui::count(total(measure), None),
        caption,
        days: series(measure),
        format: |count| count.to_string(),
    };
    let timed = total(|day| day.cycle_seconds.map_or(0, |_| day.completed));
    let mean_cycle = total(|day| day.cycle_seconds.unwrap_or(0) * day.completed).checked_div(timed);
    let charts = [
        count("Throughput", "completed", "tasks completed in 30 days", |day| day.completed),
        Chart {
            title: "Cycle time",
            tone: "review",
            headline: mean_cycle.map_or("–".to_owned(), |seconds| ui::duration(seconds as f64)),
            caption: "on average, from first claim to completion",
            days: series(|day| day.cycle_seconds.unwrap_or(0)),
            format: ui::duration,
        },
        count("Failures", "failed", "attempts failed or expired", |day| day.failures),
        count("New tasks", "queued", "tasks created", |day| day.created),
    ];
    let counts = stats.counts;
    let tiles = [
        (Status::Queued, counts.queued),
        (Status::Blocked, counts.blocked),
        (Status::Running, counts.running),
        (Status::Waiting, counts.waiting),
        (Status::Review, counts.review),
        (Status::Failed, counts.failed),
        (Status::Completed, counts.completed),
    ];
    let content = html! {
        .scroll tabindex="0" { .page.wide.close {
            .tiles {
                @for (status, count) in tiles {
                    a.panel
                        href=(link(&format!("/projects/{}/list", stats.project), [("status", status.as_str())])) {
                        span.quiet { (ui::named_status(status)) }
                        strong { (ui::count(count, None)) }
                    }
                }
            }
            .charts { @for chart in &charts { (chart.draw()) } }
        } }
    };
    Ok(visit.in_project(&stats.project, "Insights", content))
}
