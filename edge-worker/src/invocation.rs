//! One request or cron run. The ports outlive it, so they find it here while its code is being polled.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use taskyard_core::App;
use worker::{Context, Env, ScheduleContext};

/// What Cloudflare's free plan allows one invocation.
const SUBREQUESTS: u32 = 50;

thread_local! {
    static CURRENT: RefCell<Option<Rc<Invocation>>> = const { RefCell::new(None) };
}

pub struct Invocation {
    pub app: App,
    pub env: Env,
    keeper: Keeper,
    subrequests: Cell<u32>,
    /// It has changed something, which a webhook may want to hear of.
    pub wrote: Cell<bool>,
}

/// What keeps work alive after its handler has returned.
pub enum Keeper {
    Request(Context),
    Cron(ScheduleContext),
}

impl Invocation {
    pub fn new(app: App, env: Env, keeper: Keeper) -> Rc<Self> {
        Rc::new(Self { app, env, keeper, subrequests: Cell::new(0), wrote: Cell::new(false) })
    }

    pub fn current() -> Option<Rc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub fn enter<T>(self: &Rc<Self>, poll: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(Rc::clone(self)));
        let result = poll();
        CURRENT.set(outer);
        result
    }

    pub async fn run<T>(self: &Rc<Self>, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| self.enter(|| work.as_mut().poll(context))).await
    }

    pub fn spawn(self: Rc<Self>, work: impl Future<Output = ()> + 'static) {
        let this = Rc::clone(&self);
        let work = async move { this.run(work).await };
        match &self.keeper {
            Keeper::Request(context) => context.wait_until(work),
            Keeper::Cron(context) => context.wait_until(work),
        }
    }

    pub fn count_subrequest(&self) {
        self.subrequests.update(|used| used + 1);
    }

    pub fn announce_writes(self: &Rc<Self>) {
        if self.wrote.take() {
            self.clone().spawn(self.clone().deliver_webhooks());
        }
    }

    /// Spends on webhooks the subrequests that the invocation's own work has left.
    pub async fn deliver_webhooks(self: Rc<Self>) {
        self.app.deliver_webhooks(SUBREQUESTS.saturating_sub(self.subrequests.get()) as usize).await;
    }

    pub fn can_afford(&self, subrequests: u32) -> bool {
        self.subrequests.get() + subrequests <= SUBREQUESTS
    }
}
