//! Keeps a reply within its size, and notes what was cut.

use serde::Serialize;

use crate::db::Json;
use crate::text::fit;

/// Room, in characters of JSON, that a reply's parts take in order of importance.
pub(crate) struct Budget {
    left: usize,
    cut: Vec<String>,
}

impl Budget {
    pub fn new(chars: usize) -> Self {
        Self { left: chars, cut: Vec::new() }
    }

    /// Cuts a text to at most `most`. `how` says where to get the rest.
    pub fn text(&mut self, text: &mut Option<String>, most: usize, how: impl FnOnce() -> String) {
        let Some(text) = text else { return };
        let size = fit(text, self.room(most)).unwrap_or_else(|size| {
            self.note(how());
            size
        });
        self.left = self.left.saturating_sub(size);
    }

    /// A value that does not fit becomes the start of its text.
    pub fn json(&mut self, value: &mut Option<Json>, most: usize, how: impl FnOnce() -> String) {
        let Some(json) = value else { return };
        let size = size(json);
        if size <= self.room(most) {
            self.left -= size;
            return;
        }
        let mut text = Some(json.to_text().into_owned());
        self.left -= text.as_mut().map_or(0, |text| fit(text, self.room(most)).unwrap_or_else(|size| size));
        self.note(how());
        *json = Json(text.into());
    }

    /// Keeps the first items that fit. `whole` says whether `items` is all that there is.
    pub fn list<T: Serialize>(
        &mut self,
        items: &mut Option<Vec<T>>,
        whole: bool,
        most: usize,
        how: impl FnOnce() -> String,
    ) {
        let Some(list) = items else { return };
        let allowed = self.room(most);
        let mut room = allowed;
        let fitting = list
            .iter()
            .take_while(|item| room.checked_sub(size(item) + 1).map(|left| room = left).is_some())
            .count();
        self.left -= allowed - room;
        if fitting < list.len() || !whole {
            list.truncate(fitting);
            self.note(how());
        }
    }

    /// Drops a value that does not fit.
    pub fn whole<T: Serialize>(&mut self, value: &mut Option<T>, most: usize, how: impl FnOnce() -> String) {
        let mut one = value.take().map(|value| vec![value]);
        self.list(&mut one, true, most, how);
        *value = one.and_then(|mut one| one.pop());
    }

    /// Cuts a text that is part of a list, which takes the room for it later.
    pub fn trim(&mut self, text: &mut Option<String>, most: usize, how: impl FnOnce() -> String) {
        if text.as_mut().is_some_and(|text| fit(text, most).is_err()) {
            self.note(how());
        }
    }

    pub fn room(&self, most: usize) -> usize {
        most.min(self.left)
    }

    pub fn has_room_for(&self, value: &impl Serialize, most: usize) -> bool {
        size(value) <= self.room(most)
    }

    /// Sets room aside until it is given to [`Self::release`].
    pub fn reserve(&mut self, chars: usize) -> usize {
        let reserved = self.room(chars);
        self.left -= reserved;
        reserved
    }

    pub fn release(&mut self, reserved: usize) {
        self.left += reserved;
    }

    pub fn note(&mut self, how: String) {
        if !self.cut.contains(&how) {
            self.cut.push(how);
        }
    }

    pub fn cuts(self) -> Option<Vec<String>> {
        Some(self.cut).filter(|cut| !cut.is_empty())
    }
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.chars().count())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_text_is_whole_or_cut_to_size_with_a_note(given in "(?s).{0,80}", most in 0..100_usize) {
            let (mut budget, mut text) = (Budget::new(50), Some(given.clone()));
            budget.text(&mut text, most, String::new);
            prop_assert!(size(&text) <= most.min(50) + 3);
            prop_assert_eq!(budget.cuts().is_none(), text == Some(given));
        }
    }
}
