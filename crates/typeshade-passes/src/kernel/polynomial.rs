//! Sums of products of unknowns, in wrapping 32-bit arithmetic.

use std::collections::BTreeMap;

use smallvec::SmallVec;

/// The most terms, and the highest degree, that a product may have.
const LIMITS: (usize, usize) = (64, 8);

/// An unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Symbol {
    /// How far a loop's counter has moved from its start. The kernel loop's own is number 0.
    Counter(usize),
    /// An integer that the loop does not change.
    Invariant(usize),
}

type Product = SmallVec<[Symbol; 2]>;

/// Coefficients by their sorted products. None is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Polynomial(BTreeMap<Product, i32>);

/// A polynomial in which no product has two counters.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    /// The factor of each counter.
    pub factors: BTreeMap<usize, Polynomial>,
    /// The rest.
    pub offset: Polynomial,
}

impl Linear {
    pub fn polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        self.factors.values().chain([&self.offset])
    }

    pub fn shifted(&self, by: i32) -> Linear {
        Linear { offset: self.offset.clone().plus_constant(by), ..self.clone() }
    }
}

impl Polynomial {
    pub fn constant(value: i32) -> Polynomial {
        Polynomial::default().with_term(Product::new(), value)
    }

    pub fn symbol(symbol: Symbol) -> Polynomial {
        Polynomial::default().with_term([symbol].into_iter().collect(), 1)
    }

    fn with_term(mut self, product: Product, coefficient: i32) -> Polynomial {
        let sum = self.0.remove(&product).unwrap_or(0).wrapping_add(coefficient);
        if sum != 0 {
            self.0.insert(product, sum);
        }
        self
    }

    /// `self + other * factor`.
    pub fn plus(self, other: &Polynomial, factor: i32) -> Polynomial {
        other.0.iter().fold(self, |sum, (product, coefficient)| {
            sum.with_term(product.clone(), coefficient.wrapping_mul(factor))
        })
    }

    pub fn plus_constant(self, value: i32) -> Polynomial {
        self.with_term(Product::new(), value)
    }

    pub fn scaled(&self, factor: i32) -> Polynomial {
        Polynomial::default().plus(self, factor)
    }

    /// The product, unless it is too large to be an index that anyone would write.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        if self.0.len() * other.0.len() > LIMITS.0 {
            return None;
        }
        let mut sum = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut product: Product = left.iter().chain(right).copied().collect();
                product.sort();
                sum = (product.len() <= LIMITS.1)
                    .then(|| sum.with_term(product, a.wrapping_mul(*b)))?;
            }
        }
        Some(sum)
    }

    /// Each product, with its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (&[Symbol], i32)> {
        self.0.iter().map(|(product, coefficient)| (&product[..], *coefficient))
    }

    /// The terms that have a counter.
    pub fn moving_part(&self) -> Polynomial {
        let mut part = self.clone();
        part.0.retain(|product, _| matches!(product.first(), Some(Symbol::Counter(_))));
        part
    }

    /// With a polynomial in the place of an unknown.
    pub fn with(&self, unknown: Symbol, value: &Polynomial) -> Option<Polynomial> {
        self.terms().try_fold(Polynomial::default(), |sum, (product, coefficient)| {
            let term =
                product.iter().try_fold(Polynomial::constant(1), |term, symbol| {
                    match *symbol == unknown {
                        true => term.times(value),
                        false => term.times(&Polynomial::symbol(*symbol)),
                    }
                });
            Some(sum.plus(&term?, coefficient))
        })
    }

    pub fn constant_term(&self) -> i32 {
        self.0.get(&Product::new()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i32> {
        self.0.keys().all(Product::is_empty).then(|| self.constant_term())
    }

    /// Whether it cannot be negative while no unknown is.
    pub fn is_non_negative(&self) -> bool {
        self.0.values().all(|coefficient| *coefficient > 0)
    }

    /// The polynomial or its negation, whichever has a positive coefficient on its longest product.
    pub fn magnitude(&self) -> Polynomial {
        let leading = self.0.iter().max_by_key(|(product, _)| product.len());
        self.scaled(leading.map_or(1, |(_, coefficient)| coefficient.signum()))
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Product::len).max().unwrap_or(0)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.keys().flatten().copied()
    }

    pub fn is_invariant(&self) -> bool {
        self.symbols().all(|symbol| matches!(symbol, Symbol::Invariant(_)))
    }

    pub fn linear(&self) -> Option<Linear> {
        let mut linear = Linear { factors: BTreeMap::new(), offset: Polynomial::default() };
        for (product, coefficient) in &self.0 {
            let (sum, rest) = match product[..] {
                [Symbol::Counter(_), Symbol::Counter(_), ..] => return None,
                [Symbol::Counter(counter), ref rest @ ..] => {
                    (linear.factors.entry(counter).or_default(), rest)
                }
                ref rest => (&mut linear.offset, rest),
            };
            sum.0.insert(rest.into(), *coefficient);
        }
        Some(linear)
    }

    /// Its bits, given those of the invariants. It is `None` if one of them is unknown.
    pub fn evaluate(&self, invariants: &[Option<u32>]) -> Option<u32> {
        self.0.iter().try_fold(0, |sum: u32, (product, coefficient)| {
            let term = product.iter().try_fold(*coefficient as u32, |term, symbol| match symbol {
                Symbol::Invariant(number) => Some(term.wrapping_mul(invariants[*number]?)),
                Symbol::Counter(_) => None,
            });
            Some(sum.wrapping_add(term?))
        })
    }
}
