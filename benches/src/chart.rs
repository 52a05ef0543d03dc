//! Draws the ratios as a bar chart in SVG.

use crate::speed::Results;

const WIDTH: f64 = 720.0;
const LABEL_WIDTH: f64 = 250.0;
const LONGEST_BAR: f64 = 400.0;
const TOP: f64 = 56.0;
const ROW_HEIGHT: f64 = 34.0;

/// The chart, if Mesa was measured.
pub fn draw(results: &[Results<'_>]) -> Option<String> {
    let mut bars = Vec::new();
    for set in results {
        bars.push((format!("{} shaders, translate", set.name), set.ratio(|cost| cost.translate)?));
        bars.push((format!("{} shaders, translate and to_ssa", set.name), set.ratio(|cost| cost.ssa)?));
        bars.push((format!("{} shaders, to optimised code", set.name), set.ratio(|cost| cost.scalar)?));
    }
    let unit = LONGEST_BAR / bars.iter().map(|&(_, ratio)| ratio).fold(1.0, f64::max);
    let rows: String =
        bars.iter().enumerate().map(|(row, (label, ratio))| bar(row, label, *ratio, unit)).collect();
    let bottom = TOP + ROW_HEIGHT * bars.len() as f64;
    let (height, mesa, caption) = (bottom + 30.0, LABEL_WIDTH + unit, bottom + 18.0);
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="14" fill="#1f2328" role="img">
<title>Speed of spirv2nir as a multiple of Mesa's</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<text x="16" y="30" font-size="16" font-weight="bold">Speed as a multiple of Mesa's (higher is better)</text>
{rows}<path d="M{mesa:.1} {top}V{bottom}" stroke="#1f2328" stroke-dasharray="4 3"/>
<text x="{mesa:.1}" y="{caption}" text-anchor="middle">Mesa = 1</text>
</svg>
"##,
        top = TOP - 8.0,
    ))
}

fn bar(row: usize, label: &str, ratio: f64, unit: f64) -> String {
    let (top, length) = (TOP + ROW_HEIGHT * row as f64, ratio * unit);
    let (baseline, before, after) = (top + 17.0, LABEL_WIDTH - 10.0, LABEL_WIDTH + length + 8.0);
    format!(
        r##"<text x="{before}" y="{baseline}" text-anchor="end">{label}</text>
<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1}" height="24" fill="#6ea8e6"/>
<text x="{after:.1}" y="{baseline}" font-weight="bold">{ratio:.1}×</text>
"##
    )
}
