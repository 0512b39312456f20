use mcp_prompts::{Template, prompt, resource};

#[derive(Template)]
#[template(path = "prompts/unknown_variable.md")] // mistake
struct UnknownVariable { code: String }

#[derive(Template)]
#[template(path = "prompts/syntax_error.md")] // mistake
struct SyntaxError { code: String }

#[derive(Template)]
#[template(path = "prompts/unclosed_block.md")] // mistake
struct UnclosedBlock { code: Vec<String> }

#[derive(Template)]
#[template(path = "prompts/vaild.md")] // mistake
struct MissingTemplate;

#[derive(Template)]
#[template(path = "prompts/missing_partial.md")] // mistake
struct MissingPartial;

#[derive(Template)]
#[template(path = "prompts/missing_asset.md")] // mistake
struct MissingAsset;

#[derive(Template)]
#[template(path = "prompts/front_matter.md")] // mistake
struct FrontMatter { code: String }

#[derive(Template)]
#[template(path = "../valid.md")] // mistake
struct OutsideTheCrate;

#[derive(Template)]
struct MissingAttribute; // mistake

#[derive(Template)]
#[template(path = "prompts/valid.md")]
struct Unnamed(#[allow(dead_code)] String); // mistake

#[derive(Template)]
#[template(path = "prompts/valid.md")]
struct NotSerialize {
    code: Code, // mistake
}

struct Code;

#[prompt]
fn review(code: String) -> UnknownVariable { UnknownVariable { code } }

#[resource(uri = "docs://page", disable_model_invocation)] // mistake
fn page() -> &'static str { "" }

fn main() {}
