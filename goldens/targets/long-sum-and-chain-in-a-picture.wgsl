fn sum(x: f32) -> f32 {
  let value = x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_1 = value + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_2 = value_1 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_3 = value_2 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_4 = value_3 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_5 = value_4 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_6 = value_5 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_7 = value_6 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_8 = value_7 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_9 = value_8 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_10 = value_9 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  let value_11 = value_10 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
  return value_11 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x;
}

fn chain(n: i32) -> f32 {
  var shade = 255.0;
  var undecided = false;
  if n == 0 {
    shade = 0.0;
  } else if n == 1 {
    shade = 37.0;
  } else if n == 2 {
    shade = 74.0;
  } else if n == 3 {
    shade = 111.0;
  } else if n == 4 {
    shade = 148.0;
  } else if n == 5 {
    shade = 185.0;
  } else if n == 6 {
    shade = 22.0;
  } else if n == 7 {
    shade = 59.0;
  } else if n == 8 {
    shade = 96.0;
  } else if n == 9 {
    shade = 133.0;
  } else if n == 10 {
    shade = 170.0;
  } else if n == 11 {
    shade = 7.0;
  } else if n == 12 {
    shade = 44.0;
  } else if n == 13 {
    shade = 81.0;
  } else if n == 14 {
    shade = 118.0;
  } else if n == 15 {
    shade = 155.0;
  } else {
    undecided = true;
  }
  var undecided_1 = false;
  if undecided {
    if n == 16 {
      shade = 192.0;
    } else if n == 17 {
      shade = 29.0;
    } else if n == 18 {
      shade = 66.0;
    } else if n == 19 {
      shade = 103.0;
    } else if n == 20 {
      shade = 140.0;
    } else if n == 21 {
      shade = 177.0;
    } else if n == 22 {
      shade = 14.0;
    } else if n == 23 {
      shade = 51.0;
    } else if n == 24 {
      shade = 88.0;
    } else if n == 25 {
      shade = 125.0;
    } else if n == 26 {
      shade = 162.0;
    } else if n == 27 {
      shade = 199.0;
    } else if n == 28 {
      shade = 36.0;
    } else if n == 29 {
      shade = 73.0;
    } else if n == 30 {
      shade = 110.0;
    } else {
      undecided_1 = true;
    }
  }
  var undecided_2 = false;
  if undecided_1 {
    if n == 31 {
      shade = 147.0;
    } else if n == 32 {
      shade = 184.0;
    } else if n == 33 {
      shade = 21.0;
    } else if n == 34 {
      shade = 58.0;
    } else if n == 35 {
      shade = 95.0;
    } else if n == 36 {
      shade = 132.0;
    } else if n == 37 {
      shade = 169.0;
    } else if n == 38 {
      shade = 6.0;
    } else if n == 39 {
      shade = 43.0;
    } else if n == 40 {
      shade = 80.0;
    } else if n == 41 {
      shade = 117.0;
    } else if n == 42 {
      shade = 154.0;
    } else if n == 43 {
      shade = 191.0;
    } else if n == 44 {
      shade = 28.0;
    } else if n == 45 {
      shade = 65.0;
    } else {
      undecided_2 = true;
    }
  }
  var undecided_3 = false;
  if undecided_2 {
    if n == 46 {
      shade = 102.0;
    } else if n == 47 {
      shade = 139.0;
    } else if n == 48 {
      shade = 176.0;
    } else if n == 49 {
      shade = 13.0;
    } else if n == 50 {
      shade = 50.0;
    } else if n == 51 {
      shade = 87.0;
    } else if n == 52 {
      shade = 124.0;
    } else if n == 53 {
      shade = 161.0;
    } else if n == 54 {
      shade = 198.0;
    } else if n == 55 {
      shade = 35.0;
    } else if n == 56 {
      shade = 72.0;
    } else if n == 57 {
      shade = 109.0;
    } else if n == 58 {
      shade = 146.0;
    } else if n == 59 {
      shade = 183.0;
    } else if n == 60 {
      shade = 20.0;
    } else {
      undecided_3 = true;
    }
  }
  var undecided_4 = false;
  if undecided_3 {
    if n == 61 {
      shade = 57.0;
    } else if n == 62 {
      shade = 94.0;
    } else if n == 63 {
      shade = 131.0;
    } else if n == 64 {
      shade = 168.0;
    } else if n == 65 {
      shade = 5.0;
    } else if n == 66 {
      shade = 42.0;
    } else if n == 67 {
      shade = 79.0;
    } else if n == 68 {
      shade = 116.0;
    } else if n == 69 {
      shade = 153.0;
    } else if n == 70 {
      shade = 190.0;
    } else if n == 71 {
      shade = 27.0;
    } else if n == 72 {
      shade = 64.0;
    } else if n == 73 {
      shade = 101.0;
    } else if n == 74 {
      shade = 138.0;
    } else if n == 75 {
      shade = 175.0;
    } else {
      undecided_4 = true;
    }
  }
  var undecided_5 = false;
  if undecided_4 {
    if n == 76 {
      shade = 12.0;
    } else if n == 77 {
      shade = 49.0;
    } else if n == 78 {
      shade = 86.0;
    } else if n == 79 {
      shade = 123.0;
    } else if n == 80 {
      shade = 160.0;
    } else if n == 81 {
      shade = 197.0;
    } else if n == 82 {
      shade = 34.0;
    } else if n == 83 {
      shade = 71.0;
    } else if n == 84 {
      shade = 108.0;
    } else if n == 85 {
      shade = 145.0;
    } else if n == 86 {
      shade = 182.0;
    } else if n == 87 {
      shade = 19.0;
    } else if n == 88 {
      shade = 56.0;
    } else if n == 89 {
      shade = 93.0;
    } else if n == 90 {
      shade = 130.0;
    } else {
      undecided_5 = true;
    }
  }
  var undecided_6 = false;
  if undecided_5 {
    if n == 91 {
      shade = 167.0;
    } else if n == 92 {
      shade = 4.0;
    } else if n == 93 {
      shade = 41.0;
    } else if n == 94 {
      shade = 78.0;
    } else if n == 95 {
      shade = 115.0;
    } else if n == 96 {
      shade = 152.0;
    } else if n == 97 {
      shade = 189.0;
    } else if n == 98 {
      shade = 26.0;
    } else if n == 99 {
      shade = 63.0;
    } else if n == 100 {
      shade = 100.0;
    } else if n == 101 {
      shade = 137.0;
    } else if n == 102 {
      shade = 174.0;
    } else if n == 103 {
      shade = 11.0;
    } else if n == 104 {
      shade = 48.0;
    } else if n == 105 {
      shade = 85.0;
    } else {
      undecided_6 = true;
    }
  }
  var undecided_7 = false;
  if undecided_6 {
    if n == 106 {
      shade = 122.0;
    } else if n == 107 {
      shade = 159.0;
    } else if n == 108 {
      shade = 196.0;
    } else if n == 109 {
      shade = 33.0;
    } else if n == 110 {
      shade = 70.0;
    } else if n == 111 {
      shade = 107.0;
    } else if n == 112 {
      shade = 144.0;
    } else if n == 113 {
      shade = 181.0;
    } else if n == 114 {
      shade = 18.0;
    } else if n == 115 {
      shade = 55.0;
    } else if n == 116 {
      shade = 92.0;
    } else if n == 117 {
      shade = 129.0;
    } else if n == 118 {
      shade = 166.0;
    } else if n == 119 {
      shade = 3.0;
    } else if n == 120 {
      shade = 40.0;
    } else {
      undecided_7 = true;
    }
  }
  var undecided_8 = false;
  if undecided_7 {
    if n == 121 {
      shade = 77.0;
    } else if n == 122 {
      shade = 114.0;
    } else if n == 123 {
      shade = 151.0;
    } else if n == 124 {
      shade = 188.0;
    } else if n == 125 {
      shade = 25.0;
    } else if n == 126 {
      shade = 62.0;
    } else if n == 127 {
      shade = 99.0;
    } else if n == 128 {
      shade = 136.0;
    } else if n == 129 {
      shade = 173.0;
    } else if n == 130 {
      shade = 10.0;
    } else if n == 131 {
      shade = 47.0;
    } else if n == 132 {
      shade = 84.0;
    } else if n == 133 {
      shade = 121.0;
    } else if n == 134 {
      shade = 158.0;
    } else if n == 135 {
      shade = 195.0;
    } else {
      undecided_8 = true;
    }
  }
  var undecided_9 = false;
  if undecided_8 {
    if n == 136 {
      shade = 32.0;
    } else if n == 137 {
      shade = 69.0;
    } else if n == 138 {
      shade = 106.0;
    } else if n == 139 {
      shade = 143.0;
    } else if n == 140 {
      shade = 180.0;
    } else if n == 141 {
      shade = 17.0;
    } else if n == 142 {
      shade = 54.0;
    } else if n == 143 {
      shade = 91.0;
    } else if n == 144 {
      shade = 128.0;
    } else if n == 145 {
      shade = 165.0;
    } else if n == 146 {
      shade = 2.0;
    } else if n == 147 {
      shade = 39.0;
    } else if n == 148 {
      shade = 76.0;
    } else if n == 149 {
      shade = 113.0;
    } else if n == 150 {
      shade = 150.0;
    } else {
      undecided_9 = true;
    }
  }
  var undecided_10 = false;
  if undecided_9 {
    if n == 151 {
      shade = 187.0;
    } else if n == 152 {
      shade = 24.0;
    } else if n == 153 {
      shade = 61.0;
    } else if n == 154 {
      shade = 98.0;
    } else if n == 155 {
      shade = 135.0;
    } else if n == 156 {
      shade = 172.0;
    } else if n == 157 {
      shade = 9.0;
    } else if n == 158 {
      shade = 46.0;
    } else if n == 159 {
      shade = 83.0;
    } else if n == 160 {
      shade = 120.0;
    } else if n == 161 {
      shade = 157.0;
    } else if n == 162 {
      shade = 194.0;
    } else if n == 163 {
      shade = 31.0;
    } else if n == 164 {
      shade = 68.0;
    } else if n == 165 {
      shade = 105.0;
    } else {
      undecided_10 = true;
    }
  }
  var undecided_11 = false;
  if undecided_10 {
    if n == 166 {
      shade = 142.0;
    } else if n == 167 {
      shade = 179.0;
    } else if n == 168 {
      shade = 16.0;
    } else if n == 169 {
      shade = 53.0;
    } else if n == 170 {
      shade = 90.0;
    } else if n == 171 {
      shade = 127.0;
    } else if n == 172 {
      shade = 164.0;
    } else if n == 173 {
      shade = 1.0;
    } else if n == 174 {
      shade = 38.0;
    } else if n == 175 {
      shade = 75.0;
    } else if n == 176 {
      shade = 112.0;
    } else if n == 177 {
      shade = 149.0;
    } else if n == 178 {
      shade = 186.0;
    } else if n == 179 {
      shade = 23.0;
    } else if n == 180 {
      shade = 60.0;
    } else {
      undecided_11 = true;
    }
  }
  var undecided_12 = false;
  if undecided_11 {
    if n == 181 {
      shade = 97.0;
    } else if n == 182 {
      shade = 134.0;
    } else if n == 183 {
      shade = 171.0;
    } else if n == 184 {
      shade = 8.0;
    } else if n == 185 {
      shade = 45.0;
    } else if n == 186 {
      shade = 82.0;
    } else if n == 187 {
      shade = 119.0;
    } else if n == 188 {
      shade = 156.0;
    } else if n == 189 {
      shade = 193.0;
    } else if n == 190 {
      shade = 30.0;
    } else if n == 191 {
      shade = 67.0;
    } else if n == 192 {
      shade = 104.0;
    } else if n == 193 {
      shade = 141.0;
    } else if n == 194 {
      shade = 178.0;
    } else if n == 195 {
      shade = 15.0;
    } else {
      undecided_12 = true;
    }
  }
  if undecided_12 {
    if n == 196 {
      shade = 52.0;
    } else if n == 197 {
      shade = 89.0;
    } else if n == 198 {
      shade = 126.0;
    } else if n == 199 {
      shade = 163.0;
    }
  }
  return shade;
}

fn byZero(n: i32) -> i32 {
  let zero = 0;
  let far = 33u;
  return n / _at_run_time_i32(zero) + (n << (far & 31u));
}

@fragment
fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(chain(i32(at.x)), sum(at.y) / 500.0, f32(byZero(i32(at.x) / 4)), 255.0) / 255.0;
}

fn _at_run_time_i32(value: i32) -> i32 {
  return value;
}
