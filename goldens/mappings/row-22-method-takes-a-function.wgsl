struct Grid {
  cells: array<i32, 3>,
}

fn Grid_new() -> Grid {
  var self_: Grid;
  self_.cells = array<i32, 3>(1, 2, 3);
  return self_;
}

fn main_tally(grid: ptr<function, Grid>, k: i32, i: i32, value: i32) {
  (*grid).cells[(i + 1) % 3] += value * k;
}

fn Grid_visit_main_tally(grid: ptr<function, Grid>, k: i32) {
  for (var i = 0; i < 3; i++) {
    main_tally(grid, k, i, (*grid).cells[i]);
  }
}

fn main(k: i32) -> array<i32, 3> {
  var grid = Grid_new();
  Grid_visit_main_tally(&grid, k);
  return grid.cells;
}

fn readOnly_add(total: ptr<function, i32>, k: i32, i: i32, value: i32) {
  *total = *total * k + value + i;
}

fn Grid_visit_readOnly_add(total: ptr<function, i32>, k: i32, self_: Grid) {
  for (var i = 0; i < 3; i++) {
    readOnly_add(total, k, i, self_.cells[i]);
  }
}

fn readOnly(k: i32) -> i32 {
  let grid = Grid_new();
  var total = 0;
  Grid_visit_readOnly_add(&total, k, grid);
  return total;
}
