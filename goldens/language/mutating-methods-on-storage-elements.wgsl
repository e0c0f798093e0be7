struct Skin {
  health: f32,
}

struct Cell {
  years: u32,
  skin: Skin,
}

@group(0) @binding(0) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(1) var<storage, read_write> forecast: array<u32>;

fn Skin_heal_skin(owner: ptr<function, Cell>, by: f32) {
  (*owner).skin.health = min((*owner).skin.health + by, 10.0);
}

fn Cell_age(self_: ptr<function, Cell>, n: u32) -> u32 {
  (*self_).years += n;
  Skin_heal_skin(self_, 0.5);
  return (*self_).years;
}

fn Skin_heal_skin_1(index: u32, by: f32) {
  cells[index].skin.health = min(cells[index].skin.health + by, 10.0);
}

fn Cell_age_cells(index: u32, n: u32) -> u32 {
  cells[index].years += n;
  Skin_heal_skin_1(index, 0.5);
  return cells[index].years;
}

@compute @workgroup_size(2)
fn live(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&cells) {
    return;
  }
  Cell_age_cells(id.x, id.x + 1u);
  Skin_heal_skin_1(id.x, 2.0);
  var later = cells[id.x];
  forecast[id.x] = Cell_age(&later, 100u);
}
