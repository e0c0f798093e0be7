struct Ticket {
  n: i32,
}

fn Ticket_take(self_: ptr<function, Ticket>) -> i32 {
  (*self_).n++;
  return (*self_).n;
}

fn doubled(x: i32) -> i32 {
  return x * 2;
}

fn Ticket_new() -> Ticket {
  var self_: Ticket;
  self_.n = 0;
  return self_;
}

fn queue(first: i32) -> i32 {
  var ticket = Ticket_new();
  ticket.n = first;
  let n = ticket.n;
  let take = Ticket_take(&ticket);
  let n_1 = ticket.n;
  let take_1 = Ticket_take(&ticket);
  let take_2 = Ticket_take(&ticket);
  let result = doubled(take_2);
  let take_3 = Ticket_take(&ticket);
  let result_1 = doubled(take_3);
  let take_4 = Ticket_take(&ticket);
  return ticket.n;
}
