//! Reporting what is wrong with a module that still translates.

use crate::Diagnostic;

/// Where the caller wants the warnings, if anywhere.
pub(crate) type WarningSink<'a> = Option<&'a mut dyn FnMut(Diagnostic)>;

/// The messages that have been given.
#[derive(Default)]
pub(crate) struct Warnings {
    reported: Vec<&'static str>,
}

impl Warnings {
    /// Gives the sink and the log a warning about the instruction at a word offset, once for each message.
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
        let warning = Diagnostic::new(fault!(Invalid, "{message}"), words, at);
        log::warn!("{warning}");
        if let Some(sink) = sink {
            sink(warning);
        }
    }
}
