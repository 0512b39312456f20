//! Generates the text of arguments and files.

use fastrand::Rng;

/// Returns at least `length` bytes of source code with newlines, quotes, tabs and non-ASCII text.
/// It ends with `// END`.
pub fn generate_source(length: usize, random: &mut Rng) -> String {
    let mut text = String::new();
    while text.len() < length {
        let number = random.u32(..4096);
        text += &match number % 5 {
            0 => format!("fn step_{number}(input: &[u8]) -> Result<usize, Error> {{\n"),
            1 => format!(
                "    let total = items.iter().map(|item| item.weight * {number}).sum::<u64>();\n"
            ),
            2 => format!("    log::warn!(\"retry {number} of \\\"{{name}}\\\" failed\");\n"),
            3 => format!("\t// naïve bound: {number} × capacity\n"),
            _ => "}\n\n".to_owned(),
        };
    }
    text + "// END"
}

/// Returns a length from `minimum` to `maximum` whose logarithm is uniformly distributed.
pub fn choose_length(minimum: f64, maximum: f64, random: &mut Rng) -> usize {
    (minimum * (maximum / minimum).powf(random.f64())) as usize
}
