//! A page as SVG, with its text as text.

use super::chart::Place;
use super::page::{FAMILY, Page, SOFTWARE, Shape, Text};

pub(super) fn write(page: &Page) -> String {
    let Page { width, height, .. } = page;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.2}pt\" height=\"{height:.2}pt\" \
         viewBox=\"0 0 {width:.2} {height:.2}\" font-family=\"{FAMILY}\" stroke-linejoin=\"round\">\n\
         <!-- {SOFTWARE} -->\n"
    );
    for (shape, [red, green, blue], opacity) in &page.shapes {
        let mut paint = format!("\"#{red:02x}{green:02x}{blue:02x}\"");
        if *opacity < 1.0 {
            paint += &format!(" opacity=\"{opacity}\"");
        }
        svg += &match shape {
            Shape::Line { path, width, dashes } => {
                let dashes =
                    dashes.map(|(on, off)| format!(" stroke-dasharray=\"{on:.2} {off:.2}\""));
                format!(
                    "<polyline points=\"{}\" fill=\"none\" stroke={paint} stroke-width=\"{width:.2}\"{}/>\n",
                    points(path),
                    dashes.unwrap_or_default()
                )
            }
            Shape::Polygon(path) => {
                format!("<polygon points=\"{}\" fill={paint}/>\n", points(path))
            }
            Shape::Disc { centre: (x, y), radius } => {
                format!("<circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{radius:.2}\" fill={paint}/>\n")
            }
            Shape::Text(Text { text, at: (x, y), anchor, size, is_upward }) => format!(
                "<text transform=\"translate({x:.2} {y:.2}){}\" text-anchor=\"{}\" \
                 font-size=\"{size:.2}\" fill={paint}>{}</text>\n",
                if *is_upward { " rotate(-90)" } else { "" },
                ["start", "middle", "end"][(2.0 * anchor) as usize],
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            ),
        };
    }
    svg + "</svg>\n"
}

fn points(path: &[Place]) -> String {
    path.iter().map(|(x, y)| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
}
