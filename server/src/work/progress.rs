//! What the runner shows on standard error: a line for each event and, on a terminal, one for each running command.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::{Color, style};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde_json::{Map, Value};
use taskyard_core::Error;

use super::report::Ending;
use crate::terminal::one_line;

const TICK: Duration = Duration::from_millis(200);

pub(super) struct Progress {
    bars: MultiProgress,
    summary: ProgressBar,
    tally: Mutex<Tally>,
    in_outage: AtomicBool,
}

#[derive(Default)]
struct Tally {
    endings: BTreeMap<Ending, usize>,
    /// What the last empty claim said is left, until a claim succeeds.
    left: Option<Vec<String>>,
}

/// A running command.
pub(super) struct Line<'a> {
    progress: &'a Progress,
    task: String,
    bar: ProgressBar,
}

impl Progress {
    pub fn new() -> Self {
        let bars = MultiProgress::new();
        let summary = bars.add(bar("  {elapsed:>4} {wide_msg}"));
        Self { bars, summary, tally: Mutex::default(), in_outage: AtomicBool::new(false) }
    }

    pub fn start(&self, task: &str, title: &str) -> Line<'_> {
        let task = format!("{task} {}", one_line(title, 50));
        let bar =
            self.bars.insert_before(&self.summary, bar("{spinner} {elapsed:>4} {prefix} {wide_msg:.dim}"));
        bar.set_prefix(task.clone());
        if self.bars.is_hidden() {
            self.say(&format!("{:<9} {task}", "started"));
        }
        self.change(|tally| tally.left = None);
        Line { progress: self, task, bar }
    }

    pub fn idle(&self, why: &Map<String, Value>) {
        let kinds = [
            ("blocked", "blocked"),
            ("review", "in review"),
            ("waiting", "waiting for a person"),
            ("queued", "queued for others or outside the filters"),
        ];
        let count =
            |(key, words)| Some(format!("{} {words}", why.get(key)?.as_u64().filter(|count| *count > 0)?));
        self.change(|tally| tally.left = Some(kinds.into_iter().filter_map(count).collect()));
    }

    /// Speaks only when an outage begins or ends.
    pub fn outage(&self, cause: Option<&Error>) {
        if self.in_outage.swap(cause.is_some(), Ordering::Relaxed) != cause.is_some() {
            self.say(&cause.map_or("The server answers again.".to_owned(), |cause| {
                format!("{cause} Retrying until it answers.")
            }));
        }
    }

    pub fn say(&self, line: &str) {
        // A terminal that has closed must not keep the leases from being released.
        self.bars.suspend(|| _ = writeln!(std::io::stderr(), "{line}"));
    }

    /// Gives the number of tasks that failed for good.
    pub fn finish(&self) -> usize {
        self.summary.finish_and_clear();
        let tally = self.tally();
        if !tally.endings.is_empty() || tally.left.is_some() {
            self.say(&tally.to_text());
        }
        tally.endings.get(&Ending::Failed).copied().unwrap_or_default()
    }

    fn change(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = self.tally();
        change(&mut tally);
        self.summary.set_message(tally.to_text());
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tally {
    fn to_text(&self) -> String {
        let done: Vec<_> =
            self.endings.iter().map(|(ending, count)| format!("{count} {}", ending.word())).collect();
        let done = if done.is_empty() { "Nothing done".to_owned() } else { done.join(", ") };
        match self.left.as_deref() {
            None => format!("{done}."),
            Some([]) => format!("{done}. No task is ready."),
            Some(left) => format!("{done}. No task is ready: {}.", left.join(", ")),
        }
    }
}

impl Line<'_> {
    /// Shows the last line of a piece of the command's output.
    pub fn show(&self, piece: &[u8]) {
        if !self.bar.is_hidden()
            && let Some(last) = String::from_utf8_lossy(piece).trim_end().rsplit(['\n', '\r']).next()
        {
            self.bar.set_message(one_line(&console::strip_ansi_codes(last), 200));
        }
    }

    pub fn finish(self, ending: Ending, detail: &str) {
        let colour = match ending {
            Ending::Completed => Color::Green,
            Ending::Failed | Ending::Lost => Color::Red,
            _ => Color::Yellow,
        };
        let word = style(format!("{:<9}", ending.word())).fg(colour).for_stderr();
        let time = self.bar.elapsed().as_secs_f32();
        self.bar.finish_and_clear();
        self.progress.bars.remove(&self.bar);
        self.progress.say(format!("{word} {} ({time:.1}s) {}", self.task, one_line(detail, 300)).trim_end());
        self.progress.change(|tally| *tally.endings.entry(ending).or_default() += 1);
    }
}

fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::hidden().with_style(style);
    if console::Term::stderr().is_term() {
        bar.enable_steady_tick(TICK);
    }
    bar
}
