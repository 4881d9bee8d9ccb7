//! Keeps a broken command, such as an agent that is out of quota, from using up every task's attempts.

use std::collections::HashSet;
use std::time::Duration;

use super::job::Finished;
use super::report::Ending;

/// Different tasks, since one that fails again and again says nothing about the command.
const RUN: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub(super) struct Breaker {
    /// The tasks that failed or were deferred since the last success.
    setbacks: HashSet<String>,
    /// The last pause, and the number of setbacks before it.
    paused: Option<(Duration, usize)>,
    owes_pause: bool,
}

impl Breaker {
    pub fn note(&mut self, finished: &Finished) {
        match finished.ending {
            Ending::Completed | Ending::Asked => *self = Self::default(),
            Ending::Failed | Ending::Retrying | Ending::Deferred => {
                self.setbacks.insert(finished.task.clone());
                self.owes_pause = self.is_open();
            }
            Ending::Released | Ending::Lost => {}
        }
    }

    pub fn is_open(&self) -> bool {
        self.setbacks.len() >= RUN
    }

    /// The pause before the next probe. It doubles whenever one more task has failed.
    pub fn take_pause(&mut self) -> Option<Duration> {
        std::mem::take(&mut self.owes_pause).then(|| {
            let pause = match self.paused {
                None => FIRST_PAUSE,
                Some((pause, setbacks)) if setbacks == self.setbacks.len() => pause,
                Some((pause, _)) => LONGEST_PAUSE.min(pause * 2),
            };
            self.paused = Some((pause, self.setbacks.len()));
            pause
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(history: impl IntoIterator<Item = (usize, Ending)>) -> Vec<u64> {
        let mut breaker = Breaker::default();
        let pause = |(task, ending): (usize, _)| {
            breaker.note(&Finished { task: task.to_string(), ending });
            breaker.take_pause().unwrap_or_default().as_secs()
        };
        history.into_iter().map(pause).collect()
    }

    #[test]
    fn pauses_double_up_to_ten_minutes() {
        let failures = (0..14).map(|task| (task, Ending::Retrying));
        assert_eq!(pauses(failures), [0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
    }

    #[test]
    fn one_bad_task_causes_no_pause() {
        assert_eq!(pauses([(1, Ending::Retrying); 5]), [0; 5]);
    }

    #[test]
    fn a_success_starts_over() {
        let ending = |task| if task == 4 { Ending::Completed } else { Ending::Deferred };
        assert_eq!(pauses((0..8).map(|task| (task, ending(task)))), [0, 0, 1, 2, 0, 0, 0, 1]);
    }
}
