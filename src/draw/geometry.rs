//! Where a drawing has each cell, and the room in it for each kind of content.

use std::f64::consts::{PI, TAU};

use crate::lang::ir::{Value, column_name};
use crate::vm::picture::{Layout, Shape, honeycomb, spread, winding};

pub type Point = [f64; 2];

/// The side of a square cell, with the gap to the next.
const SIDE: f64 = 64.0;
const MARGIN: f64 = 6.0;
const RING_RADIUS: f64 = 320.0;
/// The rings that are drawn as one. The cells of a longer one would be too thin to read.
const RING_CELLS: std::ops::RangeInclusive<usize> = 3..=120;
/// A square of a map.
pub const ROOM: Point = [124.0, 92.0];

/// Room for one line of text, about its centre.
#[derive(Clone, Copy)]
pub struct Line {
    pub at: Point,
    pub width: f64,
    pub size: f64,
    /// In degrees.
    pub turn: f64,
}

pub struct Plot {
    /// The `d` of an SVG path.
    pub outline: String,
    /// Where paths and arrows end.
    pub centre: Point,
    pub label: Option<Line>,
    pub title: Vec<Line>,
    pub tile: Option<Line>,
    pub mark: Line,
    pub share: Line,
    pub stand: Stand,
}

/// Where tokens go.
#[derive(Clone, Copy)]
pub enum Stand {
    Within {
        centre: Point,
        size: Point,
    },
    /// From a point toward the middle of a ring.
    Queue {
        start: Point,
        way: Point,
    },
}

#[derive(Default)]
pub struct Geometry {
    /// The drawing starts at 0, 0.
    pub size: Point,
    pub plots: Vec<Plot>,
    /// Whether a line through the cells shows how they follow each other.
    pub is_winding: bool,
    /// Texts beside the cells.
    pub headings: Vec<(String, Line)>,
    /// The middle of a ring, which arrows bend toward.
    pub hub: Option<Point>,
}

fn line(centre: Point, offset: Point, width: f64, size: f64) -> Line {
    Line { at: [centre[0] + offset[0], centre[1] + offset[1]], width, size, turn: 0.0 }
}

fn rounded_box([x, y]: Point, [width, height]: Point, r: f64) -> String {
    let (across, down) = (width - 2.0 * r, height - 2.0 * r);
    let (left, top) = (x - across / 2.0, y - height / 2.0);
    format!(
        "M{left:.1} {top:.1}h{across}q{r} 0 {r} {r}v{down}q0 {r} -{r} {r}h-{across}q-{r} 0 -{r} -{r}v-{down}q0 -{r} {r} -{r}z"
    )
}

impl Geometry {
    pub fn of(layout: &Layout) -> Self {
        let count = layout.cells.len();
        match layout.shape {
            Shape::Ring if RING_CELLS.contains(&count) => Self::ring(layout),
            Shape::Track | Shape::Ring => Self::track(layout),
            Shape::Grid { rows, columns } => Self::grid(rows, columns),
            Shape::Hexes => Self::hexes(layout),
            Shape::Graph => Self::map(layout),
        }
    }

    fn track(layout: &Layout) -> Self {
        let count = layout.cells.len();
        let columns = match count {
            ..=8 => count.max(1),
            9..=65 => 8,
            66..=121 => 10,
            _ => count.isqrt(),
        };
        let plot = |place: &[usize; 2]| {
            let centre = place.map(|index| MARGIN + SIDE * (index as f64 + 0.5));
            Plot {
                outline: rounded_box(centre, [SIDE - 6.0; 2], 6.0),
                centre,
                label: Some(line(centre, [0.0, -17.0], 52.0, 15.0)),
                title: vec![line(centre, [0.0, -3.0], 54.0, 11.0), line(centre, [0.0, 8.0], 54.0, 11.0)],
                tile: Some(line(centre, [0.0, 2.0], 54.0, 11.0)),
                mark: line(centre, [0.0, 8.0], 52.0, 24.0),
                share: line(centre, [0.0, 20.0], 52.0, 12.0),
                stand: Stand::Within { centre: [centre[0], centre[1] + 8.0], size: [60.0, 42.0] },
            }
        };
        let places = winding(layout, columns);
        let size = [columns, places[0][1] + 1].map(|cells| 2.0 * MARGIN + SIDE * cells as f64);
        Self { size, plots: places.iter().map(plot).collect(), is_winding: true, ..Self::default() }
    }

    fn grid(rows: usize, columns: usize) -> Self {
        const EDGE: f64 = 28.0;
        let (x, y) = (|column| EDGE + SIDE * (column as f64 + 0.5), |row| MARGIN + SIDE * (row as f64 + 0.5));
        let plot = |index: usize| {
            let centre = [x(index % columns), y(index / columns)];
            Plot {
                outline: rounded_box(centre, [SIDE - 3.0; 2], 4.0),
                centre,
                label: None,
                title: Vec::new(),
                tile: Some(line(centre, [0.0, -22.0], 56.0, 10.0)),
                mark: line(centre, [0.0; 2], 54.0, 40.0),
                share: line(centre, [0.0, 20.0], 52.0, 13.0),
                stand: Stand::Within { centre, size: [56.0; 2] },
            }
        };
        let size = [EDGE + MARGIN + SIDE * columns as f64, EDGE + MARGIN + SIDE * rows as f64];
        let numbers = (0..rows).map(|row| ((rows - row).to_string(), [EDGE / 2.0, y(row)]));
        let letters = (0..columns).map(|column| (column_name(column as Value + 1), [x(column), size[1] - EDGE / 2.0]));
        let headings = numbers.chain(letters).map(|(text, at)| (text, line(at, [0.0; 2], EDGE, 15.0))).collect();
        Self { size, plots: (0..rows * columns).map(plot).collect(), headings, ..Self::default() }
    }

    /// With a corner at the top.
    fn hexes(layout: &Layout) -> Self {
        let (half, radius) = (SIDE / 2.0, SIDE / 3.0_f64.sqrt());
        let centre_of = |[across, down]: [usize; 2]| {
            [MARGIN + half * (across as f64 + 1.0), MARGIN + radius * (1.5 * down as f64 + 1.0)]
        };
        let plot = |place: &[usize; 2]| {
            let centre = centre_of(*place);
            let corner = |index: u8| {
                let (sine, cosine) = (TAU * f64::from(index) / 6.0).sin_cos();
                format!("{:.1} {:.1}", centre[0] + (radius - 2.0) * sine, centre[1] - (radius - 2.0) * cosine)
            };
            Plot {
                outline: format!("M{}z", Vec::from_iter((0..6).map(corner)).join("L")),
                centre,
                label: None,
                title: Vec::new(),
                tile: Some(line(centre, [0.0, -19.0], 46.0, 10.0)),
                mark: line(centre, [0.0; 2], 50.0, 36.0),
                share: line(centre, [0.0, 18.0], 46.0, 13.0),
                stand: Stand::Within { centre, size: [46.0; 2] },
            }
        };
        let comb = honeycomb(layout);
        let places = || comb.cells.iter().chain(comb.headings.iter().map(|(_, place)| place));
        let [x, y] = centre_of([0, 1].map(|axis| places().map(|place| place[axis]).max().unwrap_or(0)));
        let headings =
            comb.headings.iter().map(|(text, place)| (text.clone(), line(centre_of(*place), [0.0; 2], half, 15.0)));
        let (size, plots) = ([x + half + MARGIN, y + half], comb.cells.iter().map(plot).collect());
        Self { size, plots, headings: headings.collect(), ..Self::default() }
    }

    /// Clockwise from the top, with texts along the spokes.
    fn ring(layout: &Layout) -> Self {
        let has_titles = layout.cells.iter().any(|cell| cell.title.is_some());
        let (count, hub) = (layout.cells.len(), [RING_RADIUS + MARGIN; 2]);
        let (depth, half) = (if has_titles { 156.0 } else { 122.0 }, PI / count as f64);
        let (outer, inner) = (RING_RADIUS, RING_RADIUS - depth);
        let size = (1.5 * half * inner).min(17.0);
        let point = |radius: f64, angle: f64| [hub[0] + radius * angle.sin(), hub[1] - radius * angle.cos()];
        let plot = |index: usize| {
            let angle = TAU * (index as f64 + 0.5) / count as f64;
            let turn = angle.to_degrees() + if angle <= PI { -90.0 } else { 90.0 };
            let spoke = |radius: f64, width: f64, size: f64| Line { at: point(radius, angle), width, size, turn };
            let corner = |radius: f64, side: f64| {
                let [x, y] = point(radius, angle + side * half);
                format!("{x:.1} {y:.1}")
            };
            let [a, b, c, d] = [corner(outer, -1.0), corner(outer, 1.0), corner(inner, 1.0), corner(inner, -1.0)];
            let middle = spoke(inner + depth / 2.0 + 5.0, depth - 70.0, size.min(13.0));
            Plot {
                outline: format!("M{a}A{outer} {outer} 0 0 1 {b}L{c}A{inner} {inner} 0 0 0 {d}z"),
                centre: point(inner, angle),
                label: Some(spoke(outer - 15.0, 26.0, size)),
                title: vec![middle],
                tile: Some(middle),
                mark: spoke(inner + 20.0, 36.0, size),
                share: spoke(inner + 20.0, 36.0, size.min(12.0)),
                stand: Stand::Queue { start: point(inner, angle), way: [-angle.sin(), angle.cos()] },
            }
        };
        Self {
            size: hub.map(|half| 2.0 * half),
            plots: (0..count).map(plot).collect(),
            hub: Some(hub),
            ..Self::default()
        }
    }

    fn map(layout: &Layout) -> Self {
        const GAP: f64 = 20.0;
        /// A map is stretched until no squares overlap, but no more than this.
        const MOST_STRETCH: f64 = 6.0;
        let points = spread(layout.cells.len(), &layout.paths);
        let pairs = points.iter().enumerate().flat_map(|(index, a)| points[..index].iter().map(move |b| (a, b)));
        let nearest = pairs.map(|(a, b)| (a[0] - b[0]).abs().max((a[1] - b[1]).abs())).fold(1.0, f64::min);
        let stretch = (1.0 / nearest).min(MOST_STRETCH);
        let least = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min));
        let plot = |point: &Point| {
            let along = |axis: usize| (point[axis] - least[axis]) * stretch * (ROOM[axis] + GAP);
            let centre = [0, 1].map(|axis| MARGIN + ROOM[axis] / 2.0 + along(axis));
            Plot {
                outline: rounded_box(centre, ROOM, 10.0),
                centre,
                label: None,
                title: vec![line(centre, [0.0, -33.0], 116.0, 15.0), line(centre, [0.0, -16.0], 116.0, 15.0)],
                tile: Some(line(centre, [0.0, 0.0], 116.0, 13.0)),
                mark: line(centre, [0.0, 24.0], 112.0, 22.0),
                share: line(centre, [0.0, 27.0], 112.0, 15.0),
                stand: Stand::Within { centre: [centre[0], centre[1] + 27.0], size: [120.0, 36.0] },
            }
        };
        let plots: Vec<Plot> = points.iter().map(plot).collect();
        let furthest = |axis: usize| plots.iter().map(|plot| plot.centre[axis]).fold(0.0, f64::max);
        Self { size: [0, 1].map(|axis| furthest(axis) + ROOM[axis] / 2.0 + MARGIN), plots, ..Self::default() }
    }
}

impl Stand {
    /// The centre and the radius of one of `count` tokens.
    pub fn place(self, index: usize, count: usize) -> (Point, f64) {
        match self {
            Self::Within { centre, size } => {
                let side = |columns: usize| (size[0] / columns as f64).min(size[1] / count.div_ceil(columns) as f64);
                let columns = (1..=count).max_by(|a, b| side(*a).total_cmp(&side(*b))).unwrap_or(1);
                let (counts, place) = ([columns, count.div_ceil(columns)], [index % columns, index / columns]);
                let offset = |axis: usize| side(columns) * (place[axis] as f64 - (counts[axis] - 1) as f64 / 2.0);
                ([0, 1].map(|axis| centre[axis] + offset(axis)), side(columns) / 2.0)
            }
            Self::Queue { start, way } => {
                const RADIUS: f64 = 16.0;
                let along = RADIUS + index as f64 * (2.0 * RADIUS).min(140.0 / count as f64);
                ([0, 1].map(|axis| start[axis] + along * way[axis]), RADIUS)
            }
        }
    }
}
