//! The server that `benches/yardstick` compares with other frameworks.

use mcp_prompts::{HttpConfig, Result, Server, prompt, text};

const LANGUAGES: [&str; 5] = ["go", "javascript", "python", "rust", "typescript"];

macro_rules! define_review_prompts {
    ($($name:ident)*) => {$(
        /// Lists the defects in a piece of source code
        #[prompt]
        fn $name(
            /// The source to inspect
            code: &str,
            /// The language it is written in
            #[arg(complete = LANGUAGES)]
            language: Option<&str>,
        ) -> String {
            let language = language.unwrap_or("rust");
            text!("Find the defects in this {language} source, worst first.\n\n{code}")
        }
    )*};
}

define_review_prompts! {
    review_00 review_01 review_02 review_03 review_04 review_05 review_06
    review_07 review_08 review_09 review_10 review_11 review_12 review_13
    review_14 review_15 review_16 review_17 review_18 review_19
}

#[tokio::main]
async fn main() -> Result<()> {
    let server = Server::builder("yardstick", "1.0.0")
        .prompts([
            REVIEW_00, REVIEW_01, REVIEW_02, REVIEW_03, REVIEW_04, REVIEW_05, REVIEW_06, REVIEW_07,
            REVIEW_08, REVIEW_09, REVIEW_10, REVIEW_11, REVIEW_12, REVIEW_13, REVIEW_14, REVIEW_15,
            REVIEW_16, REVIEW_17, REVIEW_18, REVIEW_19,
        ])
        .build()?;
    match std::env::args()
        .skip_while(|argument| argument != "--http")
        .nth(1)
    {
        Some(address) => Ok(server.serve_http(address, HttpConfig::new()).await?),
        None => Ok(server.serve_stdio().await?),
    }
}
