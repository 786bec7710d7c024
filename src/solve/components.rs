//! Strongly connected components, by Pearce's form of Tarjan's algorithm. It is written out because the order inside a
//! component matters to the sweeps, and because paths are millions of nodes long.

use super::graph::Node;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

pub struct Components {
    /// Each node comes after all that it leads to, except round a cycle.
    pub nodes: Vec<Node>,
    ends: Vec<u32>,
}

impl Components {
    /// Of the nodes that can be reached from the roots.
    pub fn new<I: Iterator<Item = Node>>(
        count: usize,
        roots: impl IntoIterator<Item = Node>,
        next: impl Fn(Node) -> I,
    ) -> Self {
        let mut components = Self { nodes: Vec::new(), ends: Vec::new() };
        let (mut lows, mut seen, mut finished) = (vec![UNSEEN; count], 0, Vec::<Node>::new());
        let mut path: Vec<(Node, u32, I)> = Vec::new();
        for root in roots {
            let mut entered = Some(root).filter(|root| lows[*root as usize] == UNSEEN);
            loop {
                if let Some(node) = entered.take() {
                    seen += 1;
                    lows[node as usize] = seen;
                    path.push((node, seen, next(node)));
                }
                let Some((node, number, onward)) = path.last_mut() else { break };
                let (node, number) = (*node, *number);
                let mut low = lows[node as usize];
                for to in onward {
                    if lows[to as usize] == UNSEEN {
                        entered = Some(to);
                        break;
                    }
                    low = low.min(lows[to as usize]);
                }
                lows[node as usize] = low;
                if entered.is_some() {
                    continue;
                }
                path.pop();
                finished.push(node);
                if low == number {
                    let first =
                        finished.iter().rposition(|other| lows[*other as usize] < number).map_or(0, |last| last + 1);
                    finished[first..].iter().for_each(|member| lows[*member as usize] = DONE);
                    components.nodes.extend(finished.drain(first..));
                    components.ends.push(components.nodes.len() as u32);
                } else if let Some((parent, ..)) = path.last() {
                    lows[*parent as usize] = low.min(lows[*parent as usize]);
                }
            }
        }
        components
    }

    /// Each comes after all that it leads to.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Node]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        self.ends.iter().enumerate().map(move |(index, end)| &self.nodes[start(index)..*end as usize])
    }
}
