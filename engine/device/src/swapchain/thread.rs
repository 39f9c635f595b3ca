//! The thread that acquires and presents, and the mailbox that it shares with the application's.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::chain::{Chain, Image, Next};
use super::config::Request;
use crate::device::{Shared, lock};
use crate::{Error, Result};

/// How long a wait in the driver may last before the thread looks at its mail again.
const SLICE: Duration = Duration::from_millis(100);

/// How long to leave a surface alone that has no size or keeps changing. A new request ends it early.
const PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Mailbox {
    mail: Mutex<Mail>,
    changed: Condvar,
}

pub(super) struct Mail {
    pub request: Request,
    /// Acquired, and waiting for the application.
    pub offered: Option<Image>,
    /// Whether the application holds an image.
    pub lent: bool,
    /// The index of an image that the application has drawn, and the number of its submission.
    pub drawn: Option<(u32, u64)>,
    /// A submission whose end the application wants to be woken at.
    pub awaited: Option<u64>,
    pub failure: Option<Error>,
    pub closing: bool,
    pub closed: bool,
}

impl Mailbox {
    pub fn new(request: Request) -> Self {
        let (offered, drawn, awaited, failure) = (None, None, None, None);
        let mail = Mail { request, offered, lent: false, drawn, awaited, failure, closing: false, closed: false };
        Self { mail: Mutex::new(mail), changed: Condvar::new() }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Mail) -> T) -> T {
        let result = change(&mut lock(&self.mail));
        self.changed.notify_all();
        result
    }

    /// Locks the mail once `ready` holds or the time is up.
    pub fn wait(&self, timeout: Duration, mut ready: impl FnMut(&Mail) -> bool) -> MutexGuard<'_, Mail> {
        let waited = self.changed.wait_timeout_while(lock(&self.mail), timeout, |mail| !ready(mail));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Presenter {
    pub chain: Chain,
    pub mailbox: Arc<Mailbox>,
    pub shared: Arc<Shared>,
    pub waker: Option<Waker>,
    /// The last submission that drew to an image.
    pub last_drawn: u64,
}

impl Presenter {
    /// Returns the chain, so that it and the window are dropped by the thread that joins this one.
    pub fn run(mut self) -> Chain {
        if let Err(error) = self.serve() {
            self.mailbox.update(|mail| (mail.failure, mail.offered) = (Some(error), None));
            self.wake();
            // The application may yet submit work on an image that it holds.
            let mail = self.mailbox.wait(Duration::MAX, |mail| mail.closing);
            self.last_drawn = mail.drawn.map_or(self.last_drawn, |(_, number)| number);
        }
        self.shared.drain(self.last_drawn);
        if !lock(&self.mailbox.mail).lent {
            self.shared.while_presenting(self.last_drawn, || self.chain.release());
        }
        self.mailbox.update(|mail| mail.closed = true);
        self.chain
    }

    fn serve(&mut self) -> Result<()> {
        loop {
            let mut mail = self.mailbox.wait(Duration::MAX, |mail| {
                let current = mail.offered.is_some_and(|image| image.request == mail.request);
                mail.closing || mail.drawn.is_some() || mail.awaited.is_some() || !(current || mail.lent)
            });
            self.chain.request(mail.request);
            let (request, closing) = (mail.request, mail.closing);
            if let Some((index, number)) = mail.drawn.take() {
                let early = !closing && mail.offered.is_none() && !mail.lent;
                drop(mail);
                self.present(index, number, early)?;
            } else if closing {
                return Ok(());
            } else if let Some(number) = mail.awaited {
                drop(mail);
                if self.shared.driver.wait(number, SLICE)? {
                    self.mailbox.update(|mail| mail.awaited = None);
                    self.wake();
                }
            } else {
                if let Some(image) = mail.offered.take() {
                    self.chain.take_back(image);
                }
                drop(mail);
                self.acquire(request)?;
            }
        }
    }

    fn present(&mut self, index: u32, number: u64, acquire_early: bool) -> Result<()> {
        self.last_drawn = number;
        // Some drivers return from present only when the frame is drawn. Meanwhile the next can be recorded.
        if acquire_early && let Some(image) = self.chain.next_early()? {
            self.offer(image);
        }
        self.shared.while_presenting(number, || self.chain.present(index))
    }

    fn acquire(&mut self, request: Request) -> Result<()> {
        let next = self.shared.while_presenting(self.last_drawn, || {
            self.chain.next(SLICE, || self.shared.driver.wait(self.last_drawn, Duration::MAX).map(drop))
        });
        match next? {
            Next::Image(image) => self.offer(image),
            Next::Timeout => {}
            Next::Pause => {
                let pause = if request.size.contains(&0) { Duration::MAX } else { PAUSE };
                drop(self.mailbox.wait(pause, |mail| mail.closing || mail.request != request));
            }
        }
        Ok(())
    }

    fn offer(&self, image: Image) {
        self.mailbox.update(|mail| mail.offered = Some(image));
        self.wake();
    }

    fn wake(&self) {
        if let Some(waker) = &self.waker {
            waker();
        }
    }
}
