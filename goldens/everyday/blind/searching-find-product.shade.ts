"use typeshade";

type Product = { id: number; price: number; inStock: boolean };

export function main(products: Product[], budget: number): number {
  const match = products.find((p) => p.inStock && p.price <= budget);
  return match?.id ?? -1;
}
