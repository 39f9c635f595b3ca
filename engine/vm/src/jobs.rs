//! Shares the waves of a run out among threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::Report;
use crate::wave::Outcome;

/// Less work than this, in the compiler's units of cost for a wave, is not worth waking a thread for.
const LEAST_WORK: u64 = 20_000;
/// Enough for the threads to end at about the same time, though some pixels are far slower than others.
const JOBS_PER_THREAD: usize = 32;

/// Runs some of the units, and fills their part of the results. It adds to the report even if it fails.
pub type Job<'a> = dyn Fn(Range<usize>, &mut [u32], &mut Report) -> Outcome + Sync + 'a;

/// Runs `count` units that each cost so much, and each have `width` words of the results, the last perhaps fewer.
/// Whatever the threads do, the report is in order and the fault is that of the first unit that has one.
pub fn run(count: usize, cost: u64, width: usize, mut results: &mut [u32], job: &Job<'_>) -> (Report, Outcome) {
    let (least, mut report) = (LEAST_WORK.div_ceil(cost.max(1)) as usize, Report::default());
    if count <= least {
        let outcome = job(0..count, results, &mut report);
        return (report, outcome);
    }
    let threads = rayon::current_num_threads();
    let size = least.max(count.div_ceil(threads * JOBS_PER_THREAD));
    let mut outcomes: Vec<(Report, Outcome)> = (0..count.div_ceil(size)).map(|_| (Report::default(), Ok(()))).collect();
    let parts =
        std::iter::repeat_with(move || results.split_off_mut(..(size * width).min(results.len())).unwrap_or_default());
    let (queue, first_failed) = (Mutex::new(outcomes.iter_mut().zip(parts).enumerate()), AtomicUsize::new(usize::MAX));
    let take = || queue.lock().ok()?.next().filter(|(index, _)| *index < first_failed.load(Relaxed));
    let work = || {
        while let Some((index, ((report, outcome), part))) = take() {
            *outcome = job(index * size..count.min((index + 1) * size), part, report);
            if outcome.is_err() {
                first_failed.fetch_min(index, Relaxed);
            }
        }
    };
    rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| work())));
    for (later, outcome) in outcomes {
        report.append(later);
        if outcome.is_err() {
            return (report, outcome);
        }
    }
    (report, Ok(()))
}
