verus! {

pub enum Sum { Term(Product), Plus(Product, Box<Sum>) }
pub enum Product { Digit(u8), Times(u8, Box<Sum>) }

spec fn sum_of(e: Sum) -> nat decreases e {
    match e { Sum::Term(p) => product_of(p), Sum::Plus(p, rest) => product_of(p) + sum_of(*rest) }
}
spec fn product_of(p: Product) -> nat decreases p {
    match p { Product::Digit(d) => d as nat, Product::Times(d, e) => d as nat * sum_of(*e) }
}
//= sumOf (.plus (.digit 1) (.term (.times 3 (.term (.digit 4))))) = 13

fn halvings(n: u64) -> u64 decreases n { if n < 2 { 0 } else { halved(n) } }
fn halved(n: u64) -> u64 requires n >= 2 decreases n, 0int { halvings(n / 2) + 1 }
//= halvings 1024 = 10

// Nothing shows that these end, so they get skeletons.
#[verifier::exec_allows_no_decreases_clause]
fn chase(n: u8) -> u8 { if n == 7 { 0 } else { flee(n) } }
#[verifier::exec_allows_no_decreases_clause]
fn flee(n: u8) -> u8 { chase(n ^ 5) }
//! chase: has no `decreases`
//! flee: has no `decreases`
//? chase:
//? hunt: chase
fn hunt() -> u8 { chase(2) }

}
