// A PE's activation FIFO. The broadcast writes a slot's activation, PtrRead later adds the span of
// its column's entries, and SpmatRead frees the slot. A span is the rows of the entry RAM at which
// the column starts and ends. `look` is high while PtrRead reads the pointers, and `looked` a cycle
// later, when the span is there.
module act_fifo #(
    parameter DEPTH = 8,
    parameter SLOT_BITS = 3,
    parameter SPAN_BITS = 22
) (
    input wire clk,
    input wire reset,

    input wire push,
    input wire [SLOT_BITS-1:0] push_slot,
    input wire [15:0] push_value,
    output wire full,
    output wire empty,

    input wire look,
    input wire looked,
    input wire [SLOT_BITS-1:0] looked_slot,
    input wire [SPAN_BITS-1:0] looked_span,

    output wire head_valid,  // the oldest slot has both its activation and its span
    output wire [15:0] head_value,
    output wire [SPAN_BITS-1:0] head_span,
    input wire pop
);
  reg [15:0] values[0:(1<<SLOT_BITS)-1];
  reg [SPAN_BITS-1:0] spans[0:(1<<SLOT_BITS)-1];
  reg [SLOT_BITS-1:0] head;
  reg [SLOT_BITS:0] level;
  reg [SLOT_BITS:0] with_span;

  assign full = level == DEPTH[SLOT_BITS:0];
  assign empty = level == 0;
  assign head_valid = with_span != 0;
  assign head_value = values[head];
  // A span can be used as it leaves the pointer RAM.
  assign head_span = looked && looked_slot == head ? looked_span : spans[head];

  always @(posedge clk) begin
    if (push) values[push_slot] <= push_value;
    if (looked) spans[looked_slot] <= looked_span;
    if (reset) begin
      head <= 0;
      level <= 0;
      with_span <= 0;
    end else begin
      head <= head + {{(SLOT_BITS - 1) {1'b0}}, pop};
      level <= level + {{SLOT_BITS{1'b0}}, push} - {{SLOT_BITS{1'b0}}, pop};
      with_span <= with_span + {{SLOT_BITS{1'b0}}, look} - {{SLOT_BITS{1'b0}}, pop};
    end
  end
endmodule
