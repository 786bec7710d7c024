//! What was written, before any name or type is known.

use std::borrow::Cow;

use crate::lang::diagnostics::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number(i64),
    Bool(bool),
    Quoted(String),
    Name(String),
    List(Vec<Node>),
    Record(Vec<(Name, Node)>),
    Field(Box<Node>, Name),
    Index(Box<Node>, Box<Node>),
    Call(Name, Vec<Node>),
    Negate(Box<Node>),
    Not(Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    If(Box<[Node; 3]>),
    Query(Box<Query>),
    /// `value after { statements }`
    After(Box<Node>, Vec<Step>),
    /// `fail 'template'`, in place of a value.
    Fail(Vec<Segment>),
}

/// `name in source if filter: value`, or `name in source if filter for query`
#[derive(Clone, Debug)]
pub struct Query {
    pub name: Name,
    pub source: Node,
    pub filter: Option<Node>,
    pub value: Option<Node>,
    /// The value is a further query, whose items are this one's.
    pub goes_on: bool,
    /// The filter followed `while`, so the first item that fails it ends the list.
    pub stops: bool,
}

impl Node {
    /// A bare `p in living` is a test or a query, as its place decides. This reads it as a query.
    pub fn as_query(&self) -> Option<Cow<'_, Query>> {
        match &self.kind {
            Kind::Query(query) => Some(Cow::Borrowed(query)),
            Kind::Binary(Operator::In, left, source) => {
                let Kind::Name(text) = &left.kind else { return None };
                let name = Name { text: text.clone(), span: left.span };
                Some(Cow::Owned(Query {
                    name,
                    source: (**source).clone(),
                    filter: None,
                    value: None,
                    goes_on: false,
                    stops: false,
                }))
            }
            _ => None,
        }
    }

    /// The expressions directly inside this one.
    pub fn parts(&self) -> Vec<&Node> {
        match &self.kind {
            Kind::Number(_) | Kind::Bool(_) | Kind::Quoted(_) | Kind::Name(_) | Kind::Fail(_) => Vec::new(),
            Kind::List(items) | Kind::Call(_, items) => items.iter().collect(),
            Kind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
            Kind::Field(inner, _) | Kind::Negate(inner) | Kind::Not(inner) | Kind::After(inner, _) => vec![inner],
            Kind::Index(left, right) | Kind::Binary(_, left, right) => vec![left, right],
            Kind::If(parts) => parts.iter().collect(),
            Kind::Query(query) => [&query.source].into_iter().chain(&query.filter).chain(&query.value).collect(),
        }
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Compare(Comparison),
    In,
    Range,
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

/// Where a template's text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Say,
    Warn,
    Print,
    Fail,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub statement: Statement,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Name, Option<TypeName>, Node),
    Assign(Node, Option<Arithmetic>, Node),
    If(Node, Vec<Step>, Vec<Step>),
    Match(Node, Vec<(Vec<Node>, Vec<Step>)>, Vec<Step>),
    For(Node, Vec<Step>),
    While(Node, Vec<Step>),
    Repeat(Node, Vec<Step>),
    Stop,
    Break(Span),
    Tell(Channel, Vec<Segment>, Span),
    Call(Name, Vec<Node>, Span),
}

#[derive(Clone, Debug)]
pub enum Segment {
    Text(String),
    Value(Node),
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Named(Name),
    List(Box<TypeName>),
    Record(Vec<(Name, TypeName)>),
}
