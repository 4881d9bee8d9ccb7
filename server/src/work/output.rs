//! The end of what a command prints, in bounded memory.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

pub(super) struct Tail {
    room: usize,
    kept: VecDeque<u8>,
    pub total_bytes: usize,
}

impl Tail {
    pub fn new(room: usize) -> Self {
        Self { room, kept: VecDeque::new(), total_bytes: 0 }
    }

    /// Reads to the end, showing each piece to `watch`.
    pub async fn fill(&mut self, pipe: Option<impl AsyncRead + Unpin>, watch: impl Fn(&[u8])) {
        let (Some(mut pipe), mut piece) = (pipe, vec![0; 16 * 1024]) else { return };
        while let Ok(length @ 1..) = pipe.read(&mut piece).await {
            watch(&piece[..length]);
            self.push(&piece[..length]);
        }
    }

    fn push(&mut self, piece: &[u8]) {
        self.total_bytes += piece.len();
        self.kept.extend(piece);
        self.kept.drain(..self.kept.len().saturating_sub(self.room));
    }

    /// Text that the server takes, and whether its start is missing.
    pub fn text(&self) -> (String, bool) {
        let text = String::from_utf8_lossy(&Vec::from(self.kept.clone())).replace('\0', "\u{fffd}");
        // A replacement character is longer than the byte that it stands for.
        let start = text.ceil_char_boundary(text.len().saturating_sub(self.room));
        (text[start..].trim_end().to_owned(), start > 0 || self.total_bytes > self.room)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tail_of(pieces: &[impl AsRef<[u8]>], room: usize) -> (String, bool) {
        let mut tail = Tail::new(room);
        pieces.iter().for_each(|piece| tail.push(piece.as_ref()));
        tail.text()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_become_text_that_fits(pieces: Vec<Vec<u8>>, room in 0..200_usize) {
            let (text, _) = tail_of(&pieces, room);
            prop_assert!(text.len() <= room && !text.contains('\0'));
        }

        #[test]
        fn text_keeps_its_end_and_says_if_it_is_cut(pieces in prop::collection::vec("[a-z]{0,20}", 0..9), room in 0..99_usize) {
            let whole = pieces.concat();
            let end = whole[whole.len().saturating_sub(room)..].to_owned();
            prop_assert_eq!(tail_of(&pieces, room), (end, whole.len() > room));
        }
    }
}
