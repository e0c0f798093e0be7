fn copyOne(table: array<i32, 4>, source: i32, dest: i32) -> array<i32, 4> {
  var copy = table;
  let value = copy[source];
  copy[dest] = value;
  return copy;
}
