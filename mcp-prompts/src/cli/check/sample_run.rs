//! Runs a prompt with sample arguments, which is the only way to learn what a handler returns.

use crate::argument::Argument;
use crate::content::Reply;
use crate::definition::Info;
use crate::protocol::RpcError;
use crate::server::Server;
use crate::testing::samples::{SampleArguments, is_internal_error, list_typical_values};

/// A successful run of a prompt.
pub(super) struct SampleRun<'a> {
    server: &'a Server,
    info: &'a Info,
    arguments: SampleArguments,
    pub reply: Reply,
}

impl<'a> SampleRun<'a> {
    /// Runs the prompt with all arguments and, if it rejects them, with only the required ones
    /// and the examples.
    pub async fn execute_prompt(server: &'a Server, info: &'a Info) -> Result<Self, RpcError> {
        let mut arguments = SampleArguments::find_values(server, info, true).await;
        let mut result = server.get(&info.name, &arguments.as_pairs()).await;
        if result
            .as_ref()
            .is_err_and(|error| !is_internal_error(error))
        {
            arguments = arguments.select_minimal(info);
            result = server.get(&info.name, &arguments.as_pairs()).await;
        }
        Ok(Self {
            server,
            info,
            arguments,
            reply: result?,
        })
    }

    /// Runs the prompt with other arguments, and returns the warnings that result.
    pub async fn check_arguments(&self, reports_unused: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        let minimal = self.arguments.select_minimal(self.info);
        if minimal != self.arguments
            && self
                .get_reply(&minimal)
                .await
                .is_err_and(|error| is_internal_error(&error))
        {
            warnings.push(
                "it fails when its optional arguments are unset; the log has the cause".into(),
            );
        }
        if reports_unused {
            for argument in self.info.arguments.iter().filter(|it| can_vary_value(it)) {
                let name = &argument.name;
                if !self
                    .is_reply_affected_by(name, list_typical_values(argument))
                    .await
                {
                    warnings.push(format!(
                        "the argument {name:?} does not appear to affect the result"
                    ));
                }
            }
        }
        warnings
    }

    async fn is_reply_affected_by(&self, argument_name: &str, values: Vec<String>) -> bool {
        for value in values {
            let arguments = self.arguments.replace_value(argument_name, value);
            if arguments != self.arguments
                && self.get_reply(&arguments).await.as_ref() != Ok(&self.reply)
            {
                return true;
            }
        }
        false
    }

    async fn get_reply(&self, arguments: &SampleArguments) -> Result<Reply, RpcError> {
        self.server
            .get(&self.info.name, &arguments.as_pairs())
            .await
    }
}

/// An example indicates that arbitrary values fail, so only a choice or a boolean can replace it.
fn can_vary_value(argument: &Argument) -> bool {
    argument.example.is_none() || argument.kind.list_values().next().is_some()
}
