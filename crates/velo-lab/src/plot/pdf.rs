//! A page as PDF. The letters that it uses are embedded as TrueType, as journals ask.

use std::collections::BTreeMap;

use ab_glyph::Font;
use pdf_writer::types::{
    CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap,
};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use subsetter::GlyphRemapper;

use super::chart::Place;
use super::failed;
use super::page::{FONT, Page, SOFTWARE, Shape, advance};
use crate::error::Result;
use crate::schedules::fingerprint_of;

const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The letters of a page, by their numbers in the embedded font.
#[derive(Default)]
struct Letters {
    numbers: GlyphRemapper,
    characters: BTreeMap<u16, char>,
}

pub(super) fn write(page: &Page) -> Result<Vec<u8>> {
    let [info, catalog, tree, sheet, stream, font] = [1, 2, 3, 4, 5, 6].map(Ref::new);
    let mut letters = Letters { numbers: GlyphRemapper::new(), ..Letters::default() };
    let mut opacities = BTreeMap::new();
    let mut content = Content::new();
    content.transform([1.0, 0.0, 0.0, -1.0, 0.0, page.height as f32]);
    content.set_line_join(LineJoinStyle::RoundJoin);
    for (shape, colour, opacity) in &page.shapes {
        let [red, green, blue] = colour.map(|part| rounded(f64::from(part) / 255.0));
        content.save_state().set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
        if *opacity < 1.0 {
            let name = format!("Opacity{:.0}", 100.0 * opacity);
            content.set_parameters(Name(name.as_bytes()));
            opacities.insert(name, *opacity as f32);
        }
        draw(&mut content, shape, &mut letters);
        content.restore_state();
    }

    let mut pdf = Pdf::new();
    pdf.set_version(1, 4);
    pdf.document_info(info).producer(TextStr(SOFTWARE));
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([sheet]).count(1);
    let mut writer = pdf.page(sheet);
    let size = Rect::new(0.0, 0.0, page.width as f32, page.height as f32);
    writer.parent(tree).media_box(size).contents(stream);
    let mut resources = writer.resources();
    resources.fonts().pair(Name(b"Sans"), font);
    let mut states = resources.ext_g_states();
    for (name, &opacity) in &opacities {
        let mut state = states.insert(Name(name.as_bytes())).dict();
        state.pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
    }
    states.finish();
    resources.finish();
    writer.finish();
    pdf.stream(stream, &content.finish());
    embed(&mut pdf, font, &letters)?;
    Ok(pdf.finish())
}

fn rounded(value: f64) -> f32 {
    ((value * 1000.0).round() / 1000.0) as f32
}

fn draw(content: &mut Content, shape: &Shape, letters: &mut Letters) {
    let trace = |content: &mut Content, path: &[Place]| {
        for (index, &(x, y)) in path.iter().enumerate() {
            let (x, y) = (rounded(x), rounded(y));
            if index == 0 {
                content.move_to(x, y)
            } else {
                content.line_to(x, y)
            };
        }
    };
    match shape {
        Shape::Line { path, width, dashes } => {
            if let &Some((on, off)) = dashes {
                content.set_dash_pattern([rounded(on), rounded(off)], 0.0);
            }
            trace(content.set_line_width(rounded(*width)), path);
            content.stroke();
        }
        Shape::Polygon(corners) => {
            trace(content, corners);
            content.fill_nonzero();
        }
        // PDF has no circles, but a line of no length has round ends.
        &Shape::Disc { centre, radius } => {
            content.set_line_cap(LineCapStyle::RoundCap).set_line_width(rounded(2.0 * radius));
            trace(content, &[centre, centre]);
            content.stroke();
        }
        Shape::Text(text) => {
            let code = |character| {
                let number = letters.numbers.remap(FONT.glyph_id(character).0);
                letters.characters.insert(number, character);
                number.to_be_bytes()
            };
            let codes: Vec<u8> = text.text.chars().flat_map(code).collect();
            let (x, y) = text.start();
            let [a, b, c, d] =
                if text.is_upward { [0.0, -1.0, -1.0, 0.0] } else { [1.0, 0.0, 0.0, -1.0] };
            content.begin_text().set_font(Name(b"Sans"), rounded(text.size));
            content
                .set_text_matrix([a, b, c, d, rounded(x), rounded(y)])
                .show(Str(&codes))
                .end_text();
        }
    }
}

fn embed(pdf: &mut Pdf, font: Ref, letters: &Letters) -> Result<()> {
    let [glyphs, descriptor, file, unicode] = [1, 2, 3, 4].map(|step| Ref::new(font.get() + step));
    // Six capitals name a subset. In a paper with two plots, different subsets must not share them.
    let hash = fingerprint_of(&String::from_iter(letters.characters.values()));
    let tag: String = hash.bytes().take(6).map(|digit| char::from(b'A' + digit % 26)).collect();
    let name = format!("{tag}+DejaVuSans");
    let name = Name(name.as_bytes());
    pdf.type0_font(font)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs)
        .to_unicode(unicode);

    let mut writer = pdf.cid_font(glyphs);
    writer.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY);
    writer.font_descriptor(descriptor).cid_to_gid_map_predefined(Name(b"Identity"));
    let (mut widths, mut meanings) = (writer.widths(), UnicodeCmap::new(Name(b"Custom"), IDENTITY));
    for (&number, &character) in &letters.characters {
        widths.consecutive(number, [rounded(1000.0 * advance(character))]);
        meanings.pair(number, character);
    }
    widths.finish();
    writer.finish();
    pdf.cmap(unicode, &meanings.finish());

    // The measures of DejaVu Sans, in thousandths of an em.
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(-1021.0, -463.0, 1794.0, 1233.0))
        .italic_angle(0.0)
        .ascent(928.0)
        .descent(-236.0)
        .cap_height(729.0)
        .stem_v(90.0)
        .font_file2(file);
    let subset = subsetter::subset(dejavu::sans::regular(), 0, &letters.numbers).map_err(failed)?;
    pdf.stream(file, &subset).pair(Name(b"Length1"), subset.len() as i32);
    Ok(())
}
