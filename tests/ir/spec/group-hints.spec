; A hint is tried before the server's hash is computed. Keys that may not fit in a word are then
; compared with the group's, and a group that the hash finds leaves a hint.
; RUN: %{llvm} | FileCheck %s

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (passed)
  (find_group binding=1 count=2
    (key_hash_add
      (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
      (key_hash_string of=text (column slot=scan attno=2)))
    (kept length=4 align=4 byval=yes (column slot=scan attno=1))
    (kept length=-1 align=4 byval=no (column slot=scan attno=2)))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=scan attno=1)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK-NOT: @key_hash
; CHECK-COUNT-2: call void @hint_add_key(
; CHECK: @hint_fits(
; CHECK: @hint_is_inexact(
; CHECK-COUNT-2: @lookup_key_matches(
; CHECK-NOT: @key_hash
; CHECK: @hint_states(
; CHECK: br label %group.found
; CHECK: {{^}}group.hash:
; CHECK: @key_hash_string(
; CHECK: @hint_leave(
; CHECK: {{^}}group.miss:
