//! The table of hosts. To support another host, add an entry to [`PROFILES`] and a test to
//! `tests/host_profiles`.

use super::placeholder::PlaceholderSyntax;

/// The behaviour of one host, which determines the adaptations that it receives.
#[derive(Debug)]
pub(crate) struct Profile {
    /// The product name, for messages.
    pub host_name: &'static str,
    /// The values of `clientInfo.name` that select this profile.
    pub client_names: &'static [&'static str],
    /// The release that was run, or the date of the source or documentation that was read.
    pub verified_version: &'static str,
    /// Whether the host offers prompts to the user. If not, it can only call them as tools.
    pub shows_prompts: bool,
    /// Whether the host is known to ignore `nextCursor` in `prompts/list`.
    pub ignores_pagination: bool,
    pub(super) argument_input: ArgumentInput,
    pub result_format: ResultFormat,
    /// Whether the host concatenates the text blocks of a tool result without a separator.
    pub(super) concatenates_tool_text: bool,
}

/// How a host converts the text after a slash command into arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ArgumentInput {
    /// The user names each argument, so the specification's behaviour is sufficient.
    Named,
    /// Each listed argument receives one word, quotes group words, and surplus words are dropped.
    OneWordEach,
    /// One listed argument receives the whole line.
    Line(LineStyle),
    /// The server never receives the input: the host inserts it into the returned text. Such a
    /// host also hides errors from the user.
    Deferred(PlaceholderSyntax),
}

/// Which argument receives the line in [`ArgumentInput::Line`], and in which form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LineStyle {
    /// The only required argument receives the line without its quotes. `--name=value` sets any
    /// listed argument.
    RequiredArgument,
    /// The host accepts only prompts with at most one argument, which receives the line verbatim.
    SingleArgument,
}

/// The form of a result that a host passes to the model without loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResultFormat {
    /// Any valid result.
    Unchanged,
    /// The host sends every message in the user role, so tags must identify the roles.
    TaggedRoles,
    /// Resources and resource links must be converted to text.
    InlineResources,
    /// Roles must alternate, and the first and the last message must be from the user.
    AlternatingRoles,
    /// One user message that contains text.
    SingleText,
}

/// The values of an entry for a host that follows the specification.
const CONFORMING_HOST: Profile = Profile {
    host_name: "",
    client_names: &[],
    verified_version: "",
    shows_prompts: true,
    ignores_pagination: false,
    argument_input: ArgumentInput::Named,
    result_format: ResultFormat::Unchanged,
    concatenates_tool_text: false,
};

pub(crate) static PROFILES: &[Profile] = &[
    Profile {
        host_name: "Claude Code",
        client_names: &["claude-code"],
        verified_version: "2.1.359",
        argument_input: ArgumentInput::OneWordEach,
        result_format: ResultFormat::TaggedRoles,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "Gemini CLI",
        client_names: &["gemini-cli-mcp-client"],
        verified_version: "0.72.0",
        ignores_pagination: true,
        argument_input: ArgumentInput::Line(LineStyle::RequiredArgument),
        result_format: ResultFormat::SingleText,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "opencode",
        client_names: &["opencode"],
        verified_version: "1.19.6",
        argument_input: ArgumentInput::Deferred(PlaceholderSyntax::Dollar),
        result_format: ResultFormat::SingleText,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "Zed",
        client_names: &["Zed"],
        verified_version: "2026-08-22",
        ignores_pagination: true,
        argument_input: ArgumentInput::Line(LineStyle::SingleArgument),
        result_format: ResultFormat::InlineResources,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "goose",
        client_names: &["goose-cli", "goose-desktop"],
        verified_version: "2026-04-03",
        result_format: ResultFormat::AlternatingRoles,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "Continue",
        client_names: &["continue-client"],
        verified_version: "2026-06-18",
        ignores_pagination: true,
        argument_input: ArgumentInput::Deferred(PlaceholderSyntax::Appended),
        result_format: ResultFormat::SingleText,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "Codex",
        client_names: &["codex-mcp-client"],
        verified_version: "0.182.0",
        shows_prompts: false,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "Copilot CLI",
        client_names: &["copilot-cli"],
        verified_version: "1.0.102",
        concatenates_tool_text: true,
        shows_prompts: false,
        ..CONFORMING_HOST
    },
    Profile {
        host_name: "VS Code",
        verified_version: "2026-11",
        shows_prompts: false,
        ..CONFORMING_HOST
    },
];

impl Profile {
    /// Returns the profile whose `client_names` contain `client_name`.
    pub(super) fn find_by_client_name(client_name: &str) -> Option<&'static Self> {
        PROFILES
            .iter()
            .find(|profile| profile.client_names.contains(&client_name))
    }
}
