var<private> ticket: u32 = 0u;
var<private> balance: i32 = 0;

fn nextTicket() -> u32 {
  ticket++;
  return ticket;
}

fn chargeFee() -> i32 {
  balance -= 100;
  return 5;
}

fn indexBeforeValue(start: u32) -> array<u32, 4> {
  ticket = start;
  var slots = array<u32, 4>(10u, 20u, 30u, 40u);
  let result = nextTicket();
  let element = slots[result];
  let result_1 = nextTicket();
  slots[result] = element + result_1;
  return slots;
}

fn oldValueBeforeCall(opening: i32) -> i32 {
  balance = opening;
  let balance_1 = balance;
  let result = chargeFee();
  balance = balance_1 + result;
  return balance;
}
