//! JavaScript events as a stream.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures::channel::mpsc::{Receiver, channel};
use futures::{Stream, StreamExt};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use worker::web_sys::EventTarget;

/// Yields when any of the named events has fired. Those that fire in between merge.
pub struct Events {
    target: EventTarget,
    names: &'static [&'static str],
    listener: Closure<dyn FnMut()>,
    fired: Receiver<()>,
}

impl Events {
    pub fn of(target: &EventTarget, names: &'static [&'static str]) -> worker::Result<Self> {
        let (mut sender, fired) = channel(0);
        let listener = Closure::<dyn FnMut()>::new(move || _ = sender.try_send(()));
        for name in names {
            target.add_event_listener_with_callback(name, listener.as_ref().unchecked_ref())?;
        }
        Ok(Self { target: target.clone(), names, listener, fired })
    }
}

impl Stream for Events {
    type Item = ();

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<()>> {
        self.fired.poll_next_unpin(context)
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        for name in self.names {
            _ = self.target.remove_event_listener_with_callback(name, self.listener.as_ref().unchecked_ref());
        }
    }
}
