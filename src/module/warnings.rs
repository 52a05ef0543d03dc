//! Reports the rules that a module breaks in ways that are tolerated.

use crate::api::Diagnostic;

/// Where the caller wants the warnings, if anywhere.
pub(crate) type WarningSink<'a> = Option<&'a mut dyn FnMut(Diagnostic)>;

/// The messages that have been reported, so that none is repeated.
#[derive(Default)]
pub(crate) struct Warnings {
    reported: Vec<&'static str>,
}

impl Warnings {
    /// Sends a warning about the instruction at a word offset to the sink and to the log, unless it was sent
    /// before.
    pub(crate) fn report(
        &mut self,
        sink: &mut WarningSink<'_>,
        message: &'static str,
        words: &[u32],
        at: usize,
    ) {
        if sink.is_none() && !log::log_enabled!(log::Level::Warn) || self.reported.contains(&message) {
            return;
        }
        self.reported.push(message);
        let warning = Diagnostic::new(error!(Invalid, "{message}"), words, at);
        log::warn!("{warning}");
        if let Some(sink) = sink {
            sink(warning);
        }
    }
}
