struct Product {
  id: f32,
  price: f32,
  inStock: bool,
}

fn main_p(budget: f32, p: Product) -> bool {
  return p.inStock && p.price <= budget;
}
