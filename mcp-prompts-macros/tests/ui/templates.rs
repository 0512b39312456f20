use mcp_prompts::text;

fn main() {
    let topic = "traits";
    let _ = text!("Explain <topic>{topci}</topic>."); // mistake
    let _ = text!("Explain {topic} and {}."); // mistake
    let _ = text!("Explain {topic}.", 1); // mistake
    let _ = text!(r#"Reply as {"topic": "{topic}"}"#); // mistake
    let _ = text!(topic); // mistake
    let _ = text!("Explain {topic:yaml}."); // mistake
    let _ = text!("Explain {}.", std::path::Path::new(topic)); // mistake
}
